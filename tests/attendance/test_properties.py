"""What holds for any punches, under any rules, around a change of the clocks in any zone."""

from datetime import date, datetime, timedelta
from itertools import accumulate, count, cycle
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.access.settings import Settings
from appliance.attendance.ledger import Ledger
from appliance.attendance.punches import DAY, HOUR, MINUTE, Direction, Punch
from appliance.attendance.scope import Scope, window_of
from appliance.attendance.timecard import Worker, timecard
from appliance.attendance.workdays import Period, Workdays
from appliance.store.home import open_home
from tests.attendance.office import Office

IN, OUT, BREAK, TRANSFER = Direction
CHANGES = [
    ("America/New_York", "2025-03-09"),
    ("America/New_York", "2025-11-02"),
    ("Europe/London", "2025-10-26"),
    ("Australia/Lord_Howe", "2025-04-06"),  # by half an hour
    ("America/Santiago", "2025-09-07"),  # a day with no midnight
    ("America/Havana", "2025-11-02"),  # and one with two
    ("Antarctica/Troll", "2025-10-26"),  # by two hours
    ("Pacific/Chatham", "2025-09-28"),
    ("Asia/Kathmandu", "2025-06-01"),
]
RULES = st.fixed_dictionaries(
    {
        "overnight": st.sampled_from(["start", "split"]),
        "day_starts": st.sampled_from(["00:00", "01:30", "02:30", "22:00"]),
        "week_starts": st.sampled_from(["sunday", "monday"]),
        "daily_overtime_hours": st.sampled_from([0.0, 8.0]),
        "daily_double_hours": st.sampled_from([0.0, 10.0]),
        "round_minutes": st.sampled_from([0, 0, 6, 15]),
        "meal_minutes": st.sampled_from([0, 0, 30]),
    }
)
# The rest before it; work, a break, more work, and work at another job.
SHIFT = st.tuples(
    st.integers(9 * HOUR, 20 * HOUR),
    st.integers(2 * MINUTE, 5 * HOUR),
    st.integers(2 * MINUTE, HOUR),
    st.integers(2 * MINUTE, 4 * HOUR),
    st.integers(2 * MINUTE, 4 * HOUR),
)
SHIFTS = st.lists(SHIFT, min_size=3, max_size=9)
GAPS = st.integers(0, 90) | st.integers(0, 20).map(HOUR.__mul__) | st.integers(0, DAY)
ANYHOW = st.lists(
    st.tuples(GAPS, st.sampled_from([IN, OUT, IN, OUT, BREAK, TRANSFER]), st.sampled_from("12")),
    min_size=6,
    max_size=30,
)


class Site:
    def __init__(self, change, rules):
        self.zone, day = change[0], date.fromisoformat(change[1])
        self.workdays = Workdays(Settings(timezone=self.zone, attendance=rules))
        self.start = self.workdays.start_of(day - timedelta(2))
        self.period = Period(day - timedelta(4), day + timedelta(32))

    def punches(self, keys):
        moments = accumulate(gap for gap, _, _ in keys)
        rows = zip(moments, keys, count(1))
        return [Punch(self.start + at, way, job, n) for at, (_, way, job), n in rows]

    def working(self, shifts):
        ways = ((IN, ""), (BREAK, ""), (IN, ""), (TRANSFER, "2"), (OUT, ""))
        return self.punches([(x, *y) for each in shifts for x, y in zip(each, ways, strict=True)])

    def file_of(self, punches):
        zone = ZoneInfo(self.zone)
        rows = (f"42,{datetime.fromtimestamp(x.at, zone)},{x.direction},{x.job}\n" for x in punches)
        return "id,time,direction,job\n" + "".join(rows)

    def card(self, punches, period=None):
        period = period or self.period
        since, before = window_of(period, self.workdays)
        ledger = Ledger(sorted(each for each in punches if since <= each.at < before))
        return timecard(
            Worker("", "1", "", None), ledger, Scope(period, self.workdays, []), 2**32, {}
        )


SITES = st.builds(Site, st.sampled_from(CHANGES), RULES)


def unadjusted(card):
    return card.total.worked - card.total.gain + card.total.deducted


@given(SITES, SHIFTS)
def test_every_second_that_was_worked_is_paid_once(site, shifts):
    card = site.card(site.working(shifts))
    paid = sum(a + b + c + pause * (pause < 21 * MINUTE) for _, a, pause, b, c in shifts)
    assert (unadjusted(card), card.problems) == (paid, [])
    assert abs(card.total.gain) <= len(shifts) * site.workdays.rules.round_minutes * MINUTE


@given(SITES, SHIFTS, st.data())
def test_a_lost_punch_adds_no_hours_and_moves_no_other_shift(site, shifts, data):
    punches = site.working(shifts)
    lost = data.draw(st.sampled_from(punches))
    whole, card = site.card(punches), site.card([x for x in punches if x is not lost])
    assert unadjusted(card) <= unadjusted(whole)
    before, after = punches[lost.number - 2], punches[lost.number % len(punches)]
    is_a_meal = before.direction is BREAK and after.at - before.at <= 90 * MINUTE
    assert card.problems or lost.direction is TRANSFER or is_a_meal

    def others(card):
        stretches = (x for day in card.days.values() for shift in day.shifts for x in shift)
        return [x for x in stretches if (x.start.number - 1) // 5 != (lost.number - 1) // 5]

    assert others(card) == others(whole)


@given(SITES, ANYHOW, st.integers(2, 12))
def test_a_day_is_the_same_in_any_report_that_covers_it(site, keys, days):
    punches, (first, last) = site.punches(keys), site.period
    halves = Period(first, first + timedelta(days)), Period(first + timedelta(days + 1), last)
    whole = site.card(punches)
    apart = {day: x for half in halves for day, x in site.card(punches, half).days.items()}
    assert {day: x.figures for day, x in apart.items() if x.figures.worked} == {
        day: x.figures for day, x in whole.days.items() if x.figures.worked
    }
    assert unadjusted(whole) <= punches[-1].at - punches[0].at
    assert all(min(day.figures.by_rate) >= 0 for day in whole.days.values())


@settings(max_examples=12)
@given(SITES, ANYHOW, st.randoms(use_true_random=True))
def test_importing_twice_or_out_of_order_changes_nothing(tmp_path_factory, site, keys, random):
    def timesheet(*files):
        office = Office(tmp_path_factory.mktemp("office"), site.zone)
        for punches in files:
            office.take(site.file_of(punches))
        return office.days()

    punches = site.punches(keys)
    mixed = random.sample(punches, len(punches))
    assert timesheet(mixed[:4], mixed[2:], punches) == timesheet(punches) != []


@settings(max_examples=20)
@given(st.sampled_from(CHANGES), st.lists(RULES, min_size=1, max_size=3), SHIFTS, st.booleans())
def test_approvals_pay_every_second_once_however_the_rules_change_between_them(
    tmp_path_factory, change, rules, shifts, is_backwards
):
    site, office = Site(change, rules[0]), Office(tmp_path_factory.mktemp("office"), change[0])
    office.configure(**rules[0]).take(site.file_of(punches := site.working(shifts)))

    def card():
        with open_home(office.home) as home:
            return next(home.timebook.timecards(site.period, 2**32))

    unapproved = card()
    weeks = [date.fromisoformat(change[1]) + timedelta(each) for each in (-3, 4)]
    for day, later in zip(
        weeks[:: -1 if is_backwards else 1], cycle(reversed(rules)), strict=False
    ):
        office("periods", "approve", day)
        office.configure(**later | {"week_starts": rules[0]["week_starts"]})
        assert unadjusted(now := card()) == unadjusted(site.card(punches))
        if len(rules) == 1:
            assert (now.total, now.problems) == (unapproved.total, [])
