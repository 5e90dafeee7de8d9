"""One time card, from punches and corrections that were made at several doors."""

import shutil
from datetime import UTC, datetime

import pytest

from appliance.access.records import Outcome, Record
from appliance.access.stamp import ClockSource, Stamp
from appliance.errors import HandgateError
from appliance.store.true_times import place_by_monotonic_time
from tests.attendance.office import WHY, working

MONDAY = "2025-03-03"
GUSTO = ("timesheet", "--period", MONDAY, "--format", "gusto")


def test_a_shift_that_ends_at_another_door_is_one_shift(site, doors):
    front, back = doors
    front.punch("03-03 22:00 in")
    back.punch("03-04 06:30 out")
    site.settle()
    for door in doors:
        assert (door.hours, door.exceptions) == ({"03-03": "8.50"}, {})
    assert [x["door"] for x in front.events("--outcome", "punch imported")] == ["front", "back"]
    assert [x["door"] for x in back.events("--id", "0042", "--door", "BACK")] == ["back"]


def test_a_correction_finds_its_punch_under_another_number(site, doors):
    front, back = doors
    front.punch(working([3], "08:00", "16:00"))
    back.punch(working([3, 4], "09:00", "10:00"), "7")
    site.settle()
    number = back.number_of("03-03 16:00")
    assert front.number_of("03-03 16:00") != number
    back("punches", "change", number, "--time", "17:00", *WHY)
    site.settle()
    for door in (*doors, site.door("new")):
        assert [x["hours"] for x in door.days()] == ["1.00", "1.00", "9.00"]


def test_what_two_consoles_both_added_is_paid_once(site, doors):
    for door in doors:
        door.punch(working([3], "08:00", "16:00"))
        door("leave", "add", "--id", "0042", "2025-03-04", "--kind", "sick", "--hours", "8", *WHY)
    site.settle()
    assert [door.column("sick") for door in doors] == [{"03-04": "8.00"}] * 2
    assert [door.hours["03-03"] for door in doors] == ["8.00"] * 2
    assert "added twice" in doors[0].column("notes")["03-04"]
    leave = next(x for x in doors[0].events("--outcome", "leave added"))
    doors[0]("punches", "void", leave["sequence"], *WHY)
    site.settle()
    assert [door.column("sick") for door in doors] == [{}] * 2


def test_a_punch_that_the_approver_never_saw_is_late_at_every_door(site, doors):
    front, back = doors
    front.punch(working([3], "08:00", "16:00"))
    back.punch(working([4], "08:00", "12:00"))  # earlier than the approval, in its own journal
    front("periods", "approve", MONDAY)
    site.settle()
    site.door("new")
    for door in site.doors:
        assert (door.hours, [*door.exceptions]) == ({"03-03": "8.00"}, ["03-04"])
        assert "came after 2025-03-03" in door("exceptions", "--period", "2025-04-01").stderr
    back("periods", "reopen", MONDAY, *WHY)
    back("periods", "approve", MONDAY)
    site.settle()
    for door in site.doors:
        assert (door.hours, door.exceptions) == ({"03-03": "8.00", "03-04": "4.00"}, {})


def test_of_two_approvals_the_first_to_reach_the_site_stands_everywhere(site, doors):
    front, back = doors
    front.punch(working([3], "08:00", "16:00"))("periods", "approve", MONDAY)
    back.punch(working([4], "08:00", "12:00"))("periods", "approve", MONDAY)
    back.sync_overtaken(front, "add_events")
    site.settle()
    for door in (*doors, site.door("new")):
        assert (door.hours, [*door.exceptions]) == ({"03-03": "8.00"}, ["03-04"])
        [overruled] = door.events("--outcome", "overruled")
        assert (overruled["door"], overruled["lost"][:19]) == ("back", "pay period approved")


def test_payroll_waits_for_a_door_that_has_been_silent_since_before_the_period_ended(site, doors):
    front, back = doors
    front.punch(working([3], "08:00", "16:00"))
    site.sql("UPDATE handgate.terminals SET complete = '2025-03-05' WHERE name = 'back'")
    assert "The door back may have punches" in front.sync()(*GUSTO, status=3).stderr
    back.sync()
    front.sync()(*GUSTO)


def test_pay_rules_are_the_whole_sites(site, doors):
    front, back = doors
    back.configure("door", unlock_seconds=9.0)
    front.configure(daily_overtime_hours=8.0, jobs={"10": "Assembly"})
    front.punch(working([3], "08:00", "18:00"))
    site.settle()
    assert back.column("overtime") == front.column("overtime") == {"03-03": "2.00"}
    for door, seconds in ((front, 4), (back, 9)):
        with door.opened() as home:
            assert home.settings.door.unlock_seconds == seconds


def test_a_newcomers_default_pay_rules_give_way_and_are_not_said_to_be_overruled(site, doors):
    doors[0].configure(daily_overtime_hours=8.0).sync()
    site.door("third", third := site.unjoined("third"))
    with third.sync().opened() as home:
        assert home.settings.attendance.daily_overtime_hours == 8.0
    assert third.events("--outcome", "overruled") == []


def test_only_the_door_that_took_a_punch_gives_it_its_true_time(site, doors):
    front, back = doors
    unset = Stamp(datetime(1970, 1, 2, tzinfo=UTC), ClockSource.NONE, "one boot", 100.0)
    now = Stamp(datetime(2025, 3, 3, 14, tzinfo=UTC), ClockSource.NTP, "one boot", 3700.0)
    with front.opened() as home:
        home.journal.append(
            Record(Outcome.PUNCH, front.person("7").uuid, {"direction": "in"}), unset
        )
    site.settle()
    for door in doors:
        with door.opened() as home:
            place_by_monotonic_time(home, now)
    back.punch("03-03 12:00 out", "7")
    site.settle()
    for door in doors:
        assert [x["door"] for x in door.events("--outcome", "punch placed")] == ["front"]
        assert (door.hours, door.exceptions) == ({"03-03": "4.00"}, {})


def test_an_old_image_of_a_card_repeats_sequence_numbers_and_no_punch_is_lost_or_paid_twice(
    site, doors, tmp_path, monkeypatch
):
    front, back = doors
    shutil.copytree(back.home, back.folder / "image")
    back.punch(working([3, 4], "08:00", "16:00")).sync()
    shutil.rmtree(back.home)
    (back.folder / "image").rename(back.home)
    (tmp_path / "boot").write_text("0a1b2c3d")
    monkeypatch.setattr("appliance.hardware.clock.BOOT_ID", tmp_path / "boot")
    back.punch(working([5], "08:00", "16:00"))
    front.sync()("periods", "approve", MONDAY)
    site.settle()
    numbers = [x["key"].split("-")[1] for x in front.events("--outcome", "punch imported")]
    assert (len(numbers), len({*numbers})) == (6, 4)
    for door in doors:
        assert (door.hours, [*door.exceptions]) == ({"03-03": "8.00", "03-04": "8.00"}, ["03-05"])


def test_a_punch_that_was_voided_before_the_approval_arrived_is_not_late(site, doors):
    front, back = doors
    front.punch(working([3], "08:00", "16:00"))("periods", "approve", MONDAY)
    back.punch("03-04 08:00 in")("punches", "void", back.number_of("03-04 08:00"), *WHY)
    site.settle()
    for door in doors:
        door("timesheet", "--period", "2025-03-10", "--format", "gusto")


def test_a_damaged_event_is_parked_and_holds_up_no_other(site, doors):
    front, back = doors
    front.punch("03-03 08:00 in", "7").punch(working([4], "08:00", "16:00"))
    with front.opened() as home:
        home.database.change("DROP TRIGGER events_refuse_update")
        query = "UPDATE events SET outcome = 'pinch' WHERE sequence = ?"
        home.database.change(query, home.journal.newest() - 2)
    site.settle()
    assert back.hours == {"03-04": "8.00"}
    assert ["is damaged" in x["cause"] for x in front.lines("links", "parked")] == [True]
    with pytest.raises(HandgateError, match="has been changed"):
        front("audit")
