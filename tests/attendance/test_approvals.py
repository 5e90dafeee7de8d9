"""Periods that have been approved."""

from datetime import date

import pytest

from appliance.errors import HandgateError
from tests.attendance.office import WHY, working

MONDAY, NEXT_MONDAY = "2025-03-03", "2025-03-10"
NIGHT = "03-16 22:00 in, 03-17 06:00 out"  # from the last day of a week


@pytest.fixture
def approved(office):
    office.punch(working([3, 4], "08:00", "16:00"))("periods", "approve", MONDAY)
    return office


def test_only_a_period_that_is_over_and_clean_is_approved(office):
    with pytest.raises(HandgateError, match=r"open exceptions \(1\)"):
        office.punch("03-03 08:00 in")("periods", "approve", MONDAY)
    with pytest.raises(HandgateError, match="has not ended"):
        office("periods", "approve", date.today())
    assert office.lines("periods", "list") == []


def test_a_late_punch_is_an_exception_until_the_period_is_reopened(approved):
    approved.punch("03-03 12:00 out, 03-03 13:00 in, 03-05 08:00 in, 03-05 12:00 out")
    assert approved.hours == {"03-03": "8.00", "03-04": "8.00"}
    assert [*approved.exceptions] == ["03-03", "03-05"]
    assert "came after approval: in at 08:00" in approved.exceptions["03-05"]
    approved("timesheet", "--period", MONDAY, "--format", "gusto", status=3)
    approved("periods", "reopen", MONDAY, *WHY)
    assert approved.hours == {"03-03": "7.00", "03-04": "8.00", "03-05": "4.00"}
    approved("periods", "approve", MONDAY)
    assert (approved.exceptions, len(approved.column("hours"))) == ({}, 3)


def test_a_late_punch_can_be_voided(approved):
    approved.punch("03-05 08:00 in")("punches", "void", approved.number_of("03-05 08:00"), *WHY)
    assert approved.exceptions == {}


def test_nothing_corrects_an_approved_period(approved):
    number = approved.number_of("03-03 08:00")
    for words in (
        ("punches", "add", "7", f"{MONDAY} 09:00", "in"),
        ("punches", "void", number),
        ("punches", "change", number, "--time", "2025-03-10 08:00"),
        ("leave", "add", MONDAY, "--kind", "sick", "--hours", "8", "--id", "7"),
    ):
        with pytest.raises(HandgateError, match="has been approved: reopen it first"):
            approved(*words, *WHY)


def test_new_rules_leave_approved_hours_alone(approved):
    approved.configure(meal_minutes=30).punch(working([10], "08:00", "16:00"))
    assert approved.hours == {"03-03": "8.00", "03-04": "8.00", "03-10": "7.50"}
    assert approved.exceptions == {}


@pytest.mark.parametrize(
    ("before", "after", "punches", "hours"),
    [
        ({}, {"overnight": "split"}, NIGHT, {"03-16": "8.00"}),
        ({"overnight": "split"}, {"overnight": "start"}, NIGHT, {"03-16": "2.00", "03-17": "6.00"}),
        ({}, {"day_starts": "04:00"}, "03-17 03:00 in, 03-17 11:00 out", {"03-17": "8.00"}),
        ({}, {"longest_shift_hours": 6.0}, NIGHT, {"03-16": "8.00"}),
    ],
)
def test_new_rules_neither_lose_nor_double_a_shift_at_the_edge(
    office, before, after, punches, hours
):
    office.configure(**before).punch(punches)("periods", "approve", NEXT_MONDAY)
    assert (office.configure(**after).hours, office.exceptions) == (hours, {})
    office("periods", "approve", "2025-03-17")
    assert (office.hours, office.exceptions) == (hours, {})


def test_work_that_goes_on_after_an_approved_shift_is_paid_in_the_open_period(office):
    office.punch("03-16 20:00 in, 03-16 23:30 out")("periods", "approve", NEXT_MONDAY)
    office.punch("03-17 00:15 in, 03-17 08:15 out")
    assert (office.hours, office.exceptions) == ({"03-16": "3.50", "03-17": "8.00"}, {})
    assert office.column("shifts")["03-17"] == "00:15-08:15"


def test_an_approved_night_is_locked_until_its_morning(office):
    office.punch(NIGHT)("periods", "approve", NEXT_MONDAY)
    with pytest.raises(HandgateError, match="reopen it first"):
        office("punches", "add", "42", "2025-03-17 01:00", "out", *WHY)
    office.punch("03-17 01:00 out, 03-17 02:30 in")
    assert office.hours == {"03-16": "8.00"}
    assert "came after approval: in at 02:30, for 2025-03-10 to" in office.exceptions["03-17"]


def test_a_late_punch_makes_no_overtime_in_the_rest_of_its_week(office):
    office.configure(pay_period="semimonthly").punch(working(range(14, 20), "08:00", "16:00", 4))
    office("periods", "approve", "2025-04-10")
    office.punch(working([15], "18:00", "22:00", 4))
    assert office.column("overtime") == {"04-19": "8.00"}


@pytest.mark.parametrize("remedy", ["void", "reopen"])
def test_every_later_payroll_hears_of_a_late_punch_until_it_is_dealt_with(approved, remedy):
    told = f"`handgate exceptions --period {MONDAY}`"
    assert told in approved.take("id,time,direction\n42,2025-03-05 08:00,in\n")
    assert told in approved("exceptions").stderr
    assert told not in approved("exceptions", "--id", "7").stderr
    payroll = ("timesheet", "--period", "2025-06-02", "--format", "gusto")
    assert told in approved(*payroll, status=3).stderr
    if remedy == "void":
        approved("punches", "void", approved.number_of("03-05 08:00"), *WHY)
    else:
        approved("periods", "reopen", MONDAY, *WHY)
    assert told not in approved(*payroll).stderr


def test_a_clock_that_has_run_ahead_ends_no_period(office):
    office.at("2025-03-05 12:00")("people", "add", "9")
    with pytest.raises(HandgateError, match="may not have ended"):
        office.at("2081-01-01 00:00", trusted=False)("periods", "approve", MONDAY)


@pytest.mark.parametrize(
    ("change", "rest"),
    [
        ({"week_starts": "sunday"}, "2025-03-17 to 2025-03-22"),
        ({"pay_period": "semimonthly"}, "2025-03-17 to 2025-03-31"),
    ],
)
def test_new_pay_periods_leave_out_the_days_that_have_been_paid(office, change, rest):
    office.punch(working([16, 17], "08:00", "16:00"))("periods", "approve", NEXT_MONDAY)
    assert rest in office.configure(**change)("periods", "approve", "2025-03-18").stderr
    assert office.column("hours", "--period", "2025-03-18") == {"03-17": "8.00"}
    assert office.column("hours", "--period", "2025-03-16") == {"03-16": "8.00"}


def test_hours_that_make_overtime_in_the_next_period_need_that_reopened_too(office):
    office.configure(pay_period="semimonthly").punch(
        working([14, *range(16, 20)], "08:00", "16:00", 4)
    )
    for day in ("2025-04-10", "2025-04-20"):
        office("periods", "approve", day)
    office.punch(working([15], "08:00", "16:00", 4))("periods", "reopen", "2025-04-10", *WHY)
    with pytest.raises(
        HandgateError, match=r"on 2025-04-19 have changed .* reopen that period too"
    ):
        office("periods", "approve", "2025-04-10")
    office("periods", "reopen", "2025-04-20", *WHY)
    for day in ("2025-04-10", "2025-04-20"):
        office("periods", "approve", day)
    assert (office.column("overtime"), office.exceptions) == ({"04-19": "8.00"}, {})


def test_a_split_night_is_locked_until_its_morning_too(office):
    office.configure(overnight="split").punch(NIGHT)("periods", "approve", NEXT_MONDAY)
    with pytest.raises(HandgateError, match="reopen it first"):
        office("punches", "void", office.number_of("03-17 06:00"), *WHY)


def test_a_night_is_not_approved_again_without_punches_that_the_next_period_holds_back(office):
    office.punch(NIGHT)("periods", "approve", NEXT_MONDAY)
    office("periods", "approve", "2025-03-17")
    office.punch("03-17 01:00 out, 03-17 02:30 in")("periods", "reopen", NEXT_MONDAY, *WHY)
    with pytest.raises(HandgateError, match="reopen that period too"):
        office("periods", "approve", NEXT_MONDAY)
