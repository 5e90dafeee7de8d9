"""The terminal as a time clock. Its day starts at 09:00 on Monday 7 January 2030."""

import sqlite3
from contextlib import closing
from datetime import date

import pytest
from typer.testing import CliRunner

from appliance.access.alarms import Switch
from appliance.access.person import Level
from appliance.access.schedules import Schedule, read_hours
from appliance.access.stamp import ClockSource
from appliance.attendance.problems import Trouble
from appliance.attendance.punches import HOUR, MINUTE
from appliance.attendance.workdays import Period
from appliance.cli.main import app
from appliance.store.corrections import Corrections
from appliance.terminal.messages import Fault
from appliance.terminal.prompts import Prompt
from tests.door.unit import BOSS, NEWCOMER, OWNER, STRANGER

KEPT = "Punch kept for approval"
JANUARY = Period(date(2030, 1, 1), date(2030, 1, 31))


@pytest.fixture
def clock(unit_with):
    return unit_with(serves="clock").change("42", name="Zoë Ñandú").forget()


@pytest.fixture
def both(unit_with):
    return unit_with(serves="both")


def card_of(unit):
    (card,) = unit.shell.timebook.timecards(JANUARY, unit.clock.stamp().at)
    return card


def hours(unit):
    days = card_of(unit).days.items()
    return {when.day: day.figures.worked / HOUR for when, day in days if day.figures.worked}


def troubles(unit):
    return [problem.trouble for _, problem in card_of(unit).problems]


def punches(unit):
    made = (each.details for each in unit.records if each.outcome == "punch")
    return [(each["direction"], each.get("doubt")) for each in made]


def printed(unit, *words):
    return CliRunner().invoke(app, [*words, "--home", str(unit.folder)]).output


def test_a_day_with_a_transfer_and_a_break(unit_with):
    unit = unit_with(serves="clock", attendance={"jobs": {"20": "Paint shop"}})
    assert unit.visit("42", OWNER).screen == (Prompt.PUNCHED_IN, "42\nDay 0:00, week 0:00")
    unit.skip(HOUR).keys("#420#").visit("42", OWNER)
    assert unit.screen == (Prompt.TRANSFERRED, "42\nDay 1:00, week 1:00\nPaint shop")
    assert unit.skip(2 * HOUR).keys("#3").visit("42", OWNER).prompt is Prompt.ON_BREAK
    assert unit.skip(30 * MINUTE).visit("42", OWNER).prompt is Prompt.PUNCHED_IN
    assert unit.skip(4 * HOUR).visit("42", OWNER).screen[1] == "42\nDay 7:00, week 7:00"
    assert card_of(unit).total.jobs == {"": [HOUR, 0, 0], "20": [6 * HOUR, 0, 0]}
    assert unit.history("relay") == {}


def test_a_job_that_is_not_listed_is_refused(unit_with):
    unit = unit_with(serves="clock", attendance={"jobs": {"20": "Paint shop"}})
    assert (unit.keys("#421#").screen, unit.records) == ((Prompt.NOT_DONE, "No job 21"), [])


def test_a_punch_is_on_disk_before_it_is_acknowledged(clock):
    seen, show = [], clock.pins.show

    def look(headline, detail):
        seen.append((headline, len(punches(clock))))  # through another connection
        show(headline, detail)

    clock.pins.show = look
    clock.visit("42", OWNER)
    assert seen[-1] == ("In", 1)


def test_punching_again_to_be_sure_is_no_departure(clock):
    clock.visit("42", OWNER).skip(40).visit("42", OWNER)
    assert clock.screen == (Prompt.PUNCHED_IN, "Zoë Ñandú\nAlready, at 09:00")
    assert clock.skip(2 * MINUTE).visit("42", OWNER).prompt is Prompt.IN_OR_OUT


def test_a_forgotten_out_does_not_turn_the_next_arrival_into_a_departure(clock):
    clock.visit("42", OWNER).skip(24 * HOUR).visit("42", OWNER)
    assert clock.prompt is Prompt.PUNCHED_IN
    assert "A punch is missing" in clock.screen[1]
    clock.skip(8 * HOUR).visit("42", OWNER)
    assert (hours(clock), troubles(clock)) == ({8: 8}, [Trouble.NO_OUT])


def test_a_forgotten_in_does_not_turn_the_night_into_a_shift(clock):
    clock.skip(9 * HOUR).visit("42", OWNER)  # going home, which is taken for an arrival
    assert clock.skip(15 * HOUR).visit("42", OWNER).prompt is Prompt.IN_OR_OUT
    clock.keys("1").skip(8 * HOUR).visit("42", OWNER)
    assert (hours(clock), troubles(clock)) == ({8: 8}, [Trouble.NO_OUT])


def test_walking_through_is_no_punch_and_only_an_arrival_unlocks(both):
    assert (both.visit("42", OWNER).is_unlocked, punches(both)) == (True, [])
    assert both.skip(HOUR).keys("B").visit("42", OWNER).is_unlocked
    assert not both.skip(HOUR).keys("C").visit("42", OWNER).is_unlocked
    both.skip(HOUR).visit("42", STRANGER)
    assert punches(both) == [("in", None), ("out", None)]


def test_a_door_takes_no_punch(unit):
    assert (unit.keys("B").visit("42", OWNER).is_unlocked, punches(unit)) == (True, [])


def test_hours_count_when_the_doors_schedule_does_not_let_them_in(both):
    both.shell.calendar.set_schedule(Schedule("Nights", read_hours("Mon 20:00-23:00")), both.act)
    both.change("42", schedule="Nights").keys("#1").visit("42", OWNER)
    assert (both.prompt, both.is_unlocked) == (Prompt.PUNCHED_IN, False)
    assert "Door: " in both.screen[1]
    assert punches(both) == [("in", None)]


def lock_out(unit):
    for _ in range(unit.home.settings.visit.tries):
        unit.visit("42", STRANGER)
    return unit.forget().keys("#142#")


@pytest.mark.parametrize(
    ("attempt", "doubt"),
    [
        (lambda x: x.keys("#1").visit("42", STRANGER), "not recognised"),
        (lambda x: x.keys("#142#").send(Fault("the camera has stopped")), "out of order"),
        (lambda x: x.keys("#142#").skip(MINUTE), "could not read your hand"),
        (lock_out, "too many tries"),
        (lambda x: x.change("42", enabled=False).keys("#1").visit("42", OWNER), "disabled"),
        (lambda x: x.switch(Switch.TAMPER, True).keys("#1").visit("42", OWNER), "opened"),
    ],
)
def test_an_attempt_that_fails_is_kept_for_approval_and_opens_no_door(both, attempt, doubt):
    assert KEPT in attempt(both).screen[1]
    ((direction, kept),) = punches(both)
    assert (direction, doubt in kept, both.history("relay")) == ("in", True, {})
    assert troubles(both) == [Trouble.UNVERIFIED]


def test_a_failed_punch_does_not_show_whether_an_id_exists(clock):
    assert clock.visit("42", STRANGER).screen == clock.skip(5).visit("43", STRANGER).screen


def test_a_try_that_comes_right_or_is_cancelled_leaves_nothing_to_review(clock):
    clock.keys("42#*").skip(5 * MINUTE).visit("42", STRANGER).skip(10).visit("42", OWNER)
    clock.skip(HOUR).visit("42", OWNER)
    assert (hours(clock), troubles(clock)) == ({7: 1}, [])


def test_a_punch_that_the_disk_cannot_take_is_not_acknowledged_and_not_lost(clock):
    with closing(sqlite3.connect(clock.folder / "handgate.db", isolation_level=None)) as other:
        clock.keys("#142#")
        other.execute("BEGIN IMMEDIATE")
        assert clock.place(OWNER).screen == (Prompt.FAULT, "Punch not saved yet: tell a supervisor")
    clock.skip(HOUR).visit("42", OWNER)
    assert (hours(clock), troubles(clock)) == ({7: 1}, [])


@pytest.mark.parametrize("shown", ["1970-01-01 00:00", "2030-01-03 04:00", "2081-05-05 12:00"])
def test_punches_after_a_power_cut_are_placed_once_the_time_is_known(clock, shown):
    clock.restart(reboot=True).clock.source = ClockSource.NONE
    clock.clock.set(shown)
    assert "Time to be confirmed" in clock.visit("42", OWNER).keys("1").screen[1]
    clock.skip(8 * HOUR).keys("#2").visit("42", OWNER).skip(HOUR).upkeep.turn()
    assert (hours(clock), troubles(clock)) == ({}, [Trouble.NO_CLOCK] * 2)
    clock.clock.source = ClockSource.NTP
    clock.clock.set("2030-01-08 18:00")
    clock.restart().upkeep.turn()
    assert (hours(clock), troubles(clock)) == ({8: 8}, [])
    assert (
        clock.shell.timebook.workdays.clock_time(
            card_of(clock).days[date(2030, 1, 8)].shifts[0][0].start.at
        )
        == "09:00"
    )


def test_a_punch_from_a_boot_that_never_knew_the_time_waits_for_a_supervisor(clock):
    clock.clock.source = ClockSource.NONE
    clock.keys("#1").visit("42", OWNER).skip(2 * HOUR).restart(reboot=True)
    clock.clock.source = ClockSource.NTP
    clock.upkeep.turn()
    ((_, problem),) = card_of(clock).problems
    Corrections(clock.shell, clock.act).approve(problem.punch.number)
    clock.visit("42", OWNER)
    assert (hours(clock), troubles(clock)) == ({7: 2}, [])


def test_a_supervisor_corrects_a_card_at_the_terminal(clock):
    clock.visit("42", STRANGER).skip(24 * HOUR).sign_in()
    assert clock.keys("16#42#").screen[1].startswith("In Mon 07 Jan 09:00")
    clock.keys("1#").keys("17#42#20300107#1700#2#1").keys("18#42#20300108#2#0730#1")
    assert (hours(clock), troubles(clock)) == ({7: 8}, [])
    assert card_of(clock).total.leave == {"sick": 7.5 * HOUR}
    assert {x.by for x in clock.records if "at" in x.details} == {clock.person("1").uuid}
    assert clock.keys("17#42#20300107#1700#2#1").screen[1] == "They have that punch"
    assert clock.keys("18#42#20300108#1#0100#1").screen[1] == "They have leave that day"


def test_nobody_corrects_their_own_card(clock):
    clock.add("5", NEWCOMER, "1357", level=Level.SUPERVISOR)
    for typed_id, hand, pin in (("5", NEWCOMER, "1357"), ("1", BOSS, "2468")):
        assert (
            clock.skip(HOUR).sign_in(typed_id, hand, pin).keys(f"17#{typed_id}#").prompt
            is Prompt.NOT_DONE
        )


@pytest.mark.parametrize(
    ("source", "rings"), [(ClockSource.NTP, [(5, 8), (65, 68)]), (ClockSource.NONE, [])]
)
def test_the_bell_rings_as_a_span_starts_and_ends(clock, source, rings):
    clock.shell.calendar.set_schedule(
        Schedule("Tea", read_hours("Mon 10:00-10:01"), rings=True), clock.act
    )
    clock.clock.source = source
    clock.clock.set("2030-01-07 09:59:55")
    assert clock.wait(130, tick=0.5).history("aux_3").get("aux_3", []) == rings


def test_a_third_try_is_not_told_already_once_the_minute_is_over(clock):
    clock.visit("42", OWNER).skip(40).visit("42", OWNER).skip(40)
    assert clock.visit("42", OWNER).prompt is Prompt.IN_OR_OUT


def test_someone_who_is_disabled_while_they_are_asked_is_not_paid(clock):
    clock.visit("42", OWNER).skip(11 * HOUR).visit("42", OWNER)
    assert KEPT in clock.change("42", enabled=False).keys("2").screen[1]
    assert (hours(clock), punches(clock)[-1][0]) == ({}, "out")


def test_dates_that_an_untrusted_clock_could_not_check_are_checked_once_it_is_set(clock):
    clock.change("42", valid_until=date(2029, 12, 31)).clock.source = ClockSource.NONE
    clock.keys("#1").visit("42", OWNER).skip(8 * HOUR).keys("#2").visit("42", OWNER)
    clock.clock.source = ClockSource.NTP
    clock.upkeep.turn()
    assert [x.detail for _, x in card_of(clock).problems] == ["no longer valid"] * 2


def test_an_untrusted_time_hides_neither_a_wrong_hand_nor_a_later_punch(clock):
    clock.clock.source = ClockSource.NONE
    clock.keys("#2").visit("42", STRANGER).skip(24 * HOUR).restart(reboot=True)
    clock.clock.source = ClockSource.NTP
    assert [x.detail for _, x in card_of(clock).problems] == ["not recognised"]
    clock.keys("#1").visit("42", OWNER).skip(HOUR)
    assert "10:00: 1 in." in printed(clock, "roll-call", "--at", "2030-01-08 10:00")


def test_an_id_without_its_zeros_opens_nothing_but_its_punch_reaches_the_card(both):
    assert KEPT in both.keys("#1").visit("0042", OWNER).screen[1]
    assert (troubles(both), both.history("relay")) == ([Trouble.UNVERIFIED], {})


def test_a_punch_under_an_id_that_nobody_has_is_shown_to_the_supervisor(clock):
    clock.keys("#2").visit("43", OWNER)
    assert "2030-01-07 09:00 out" in printed(clock, "exceptions", "--period", "2030-01-07")
