"""People who leave, and IDs that are given out again."""

import pytest

from appliance.errors import HandgateError
from tests.attendance.office import working


def hours_by_name(office):
    return [(x["name"], x["date"][5:], x["hours"]) for x in office.days()]


@pytest.mark.parametrize("removed", ["2025-03-05 12:00", "1970-01-02 00:00"])
def test_hours_stay_with_whoever_had_the_id_then(office, removed):
    office.at(removed, trusted=False)("people", "remove", "0042")
    office.at("2025-03-05 13:00").load("id,name\n42,Newcomer\n")
    office.punch(working([4], "08:00", "12:00")).punch(working([6], "08:00", "09:00"))
    assert hours_by_name(office) == [("Ada Byron", "03-04", "4.00"), ("Newcomer", "03-06", "1.00")]


def test_a_forgotten_persons_hours_do_not_pass_to_the_next_holder_of_their_id(office):
    day = working([3], "08:00", "16:00")
    office.punch(day)("people", "remove", "0042", "--forget")
    office.load("id,name\n42,Newcomer\n")
    with pytest.raises(HandgateError, match="row 2: someone who has been forgotten"):
        office.punch(day)
    assert [name for name, _, _ in hours_by_name(office.punch(day, "7"))] == ["", "Mary Jackson"]


def test_nobody_is_forgotten_while_they_may_be_owed_pay(office):
    office.at("2025-03-11 12:00").punch(working([3], "08:00", "16:00"))
    with pytest.raises(HandgateError, match="0042 has hours since 2025-03-03"):
        office("people", "remove", "0042", "--forget")
    office("people", "remove", "0042", "--forget", "--paid")
    office.punch(working([3], "09:00", "16:00"), "7")("periods", "approve", "last")
    office("people", "remove", "7", "--forget")
    assert office.people() == {}


def test_payroll_is_told_when_one_workweek_is_on_two_time_cards(office):
    office.punch(working([3, 4, 5], "08:00", "18:00")).at("2025-03-06 00:00")
    office("people", "remove", "0042")
    office.load("id,name,payroll_id\n0042,Ada Byron,001001\n")
    office.at("2025-03-10 12:00").punch(working([6, 7], "08:00", "18:00"))
    done = office("timesheet", "--period", "last", "--format", "gusto", status=3)
    assert "ID 0042 was removed and added again within a workweek" in done.stderr


def test_a_newcomer_who_is_added_late_gets_their_first_days(office):
    office.at("2025-02-02 12:00")("people", "remove", "0042")
    office.at("2025-03-12 09:00").load("id,name\n42,Newcomer\n")
    office.punch(working([10], "08:00", "16:00"))
    assert hours_by_name(office) == [("Newcomer", "03-10", "8.00")]


def test_a_colleague_may_have_punched_in_the_same_minute_as_someone_forgotten(office):
    office.punch(day := working([3], "08:00", "16:00"))("people", "add", "9", "--name", "Nine")
    office("people", "remove", "0042", "--forget")
    assert ("Nine", "03-03", "8.00") in hours_by_name(office.punch(day, "9"))


def test_nobody_is_forgotten_while_a_late_punch_of_theirs_waits(office):
    office("periods", "approve", "2025-03-03")
    with pytest.raises(HandgateError, match="late punches"):
        office.punch("03-03 08:00 in")("people", "remove", "0042", "--forget")


@pytest.mark.parametrize("has_left", [False, True])
def test_someone_who_is_renumbered_comes_after_the_ids_last_holder(office, has_left):
    office.at("2025-03-05 12:00")("people", "remove", "7")
    office("people", "renumber", "0042", "7")
    if has_left:
        office.at("2025-03-10 12:00")("people", "remove", "7")
    office.punch(working([4], "08:00", "12:00"), "7").punch(working([6], "08:00", "09:00"), "7")
    assert sorted(hours_by_name(office)) == [
        ("Ada Byron", "03-06", "1.00"),
        ("Mary Jackson", "03-04", "4.00"),
    ]
