"""Corrections and leave."""

import pytest

from appliance.cli.acting import shell_user
from appliance.errors import HandgateError
from tests.attendance.office import WHY, YEAR, working

MONDAY = "2025-03-03"


def test_a_correction_says_who_when_and_why_and_the_punch_stays(office):
    office.punch("03-03 08:00 in, 03-03 15:00 out")
    before, number = office.lines("events"), office.number_of("03-03 15:00")
    office("punches", "change", number, "--time", "4:30 pm", *WHY)
    assert office.hours == {"03-03": "8.50"}
    assert office.lines("events")[: len(before)] == before
    _, old, voiding, new = office.lines("punches", "list", *YEAR)
    assert (old["number"], old["voided"], voiding["punch"]) == (number, True, number)
    for each in (voiding, new):
        assert (each["by"], each["reason"]) == (shell_user(), WHY[1])
        assert each["recorded"][:4] != "2025"
    office("audit")


def test_the_remedy_that_is_offered_clears_the_exception(office):
    office.punch("03-03 08:00 in, 03-04 04:00 in, 03-04 21:00 out")
    first, long = office.number_of("03-03 08:00"), office.number_of("03-04 21:00")
    listed = office("exceptions", *YEAR).stdout
    assert f"add the out, or void {first}" in listed
    assert f"approve {long}" in listed
    office("punches", "add", "42", f"{MONDAY} 16:00", "OUT", *WHY)
    office("punches", "approve", long, *WHY)
    assert (office.hours, office.exceptions) == ({"03-03": "8.00", "03-04": "17.00"}, {})


def test_approving_a_long_shift_approves_no_longer_one(office):
    office.punch("03-03 04:00 in, 03-03 21:00 out")
    office("punches", "approve", office.number_of("21:00"), *WHY)
    office("punches", "change", office.number_of("04:00"), "--time", "01:00", *WHY)
    assert (office.hours, [*office.exceptions]) == ({}, ["03-03"])


def test_a_punch_is_voided_with_its_repeats_and_no_import_brings_it_back(office):
    punches = "03-03 08:00 in, 03-03 12:00:00 out, 03-03 12:00:20 out, 03-03 16:00 out"
    office.punch(punches)("punches", "void", office.number_of("12:00:00"), *WHY)
    assert (office.punch(punches).hours, office.exceptions) == ({"03-03": "8.00"}, {})


def test_naming_a_repeat_corrects_the_punch_that_it_repeats(office):
    office.punch("03-03 08:00:00 in, 03-03 08:00:20 in, 03-03 16:00 out")
    office("punches", "change", office.number_of("08:00:20"), "--time", "09:00", *WHY)
    assert (office.hours, office.exceptions) == ({"03-03": "7.00"}, {})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("add", "43", f"{MONDAY} 09:00", "in", *WHY), "nobody has had the ID '43'"),
        (("add", "42", f"{MONDAY} 08:00", "in", *WHY), "they have that punch already"),
        (("add", "42", f"{MONDAY} 09:00", "in", "--reason", " "), "needs a reason"),
        (("add", "42", "2025-03-09 02:30", "in", *WHY), "the clocks went forward"),
        (("add", "42", "2025-11-02 01:30", "in", *WHY), "came twice"),
        (("add", "42", f"{MONDAY} 09:00", "sideways", *WHY), "in, out, break or transfer"),
        (("void", "1", *WHY), "no punch or leave has the number 1"),
    ],
)
def test_a_wrong_correction_changes_nothing(office, words, cause):
    before = office.punch("03-03 08:00 in").lines("events")
    with pytest.raises(HandgateError, match=cause):
        office("punches", *words)
    assert office.lines("events") == before


def test_leave_is_paid_once_and_earns_no_overtime(office):
    office.punch(working(range(4, 8), "08:00", "18:00"))("people", "disable", "7")
    holiday = ("leave", "add", MONDAY, "--kind", "Holiday", "--everyone", *WHY, "--hours")
    office(*holiday, "7:30")
    office(*holiday, "7,5")
    assert [(x["id"], x["holiday"]) for x in office.days() if x["date"] == MONDAY] == [
        ("0042", "7.50")
    ]
    assert office.column("overtime") == {}
    with pytest.raises(HandgateError, match=r"void \d+ first"):
        office(*holiday, "8")
    (leave,) = (x for x in office.lines("punches", "list", *YEAR) if "kind" in x)
    office("leave", "void", leave["number"], *WHY)
    assert office.column("holiday") == {}


def test_an_in_that_was_made_twice_keeps_the_true_arrival(office):
    office.punch("03-03 08:00 in, 03-03 08:02 in, 03-03 16:00 out")
    second = office.number_of("08:02")
    assert f"void {second}" in office("exceptions", *YEAR).stdout
    office("punches", "void", second, *WHY)
    assert (office.hours, office.exceptions) == ({"03-03": "8.00"}, {})


def test_a_time_alone_can_move_a_punch_over_midnight(office):
    office.punch("03-03 22:00 in, 03-04 00:10 out")
    office("punches", "change", office.number_of("00:10"), "--time", "23:30", *WHY)
    assert (office.hours, office.exceptions) == ({"03-03": "1.50"}, {})
