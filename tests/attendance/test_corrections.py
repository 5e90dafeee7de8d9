"""Corrections, leave, and periods that have been approved."""

from datetime import date

import pytest

from appliance.cli.acting import shell_user
from appliance.errors import HandgateError
from tests.attendance.office import WHY, YEAR, working

MONDAY = "2025-03-03"


@pytest.fixture
def approved(office):
    office.punch(working([3, 4], "08:00", "16:00"))("periods", "approve", MONDAY)
    return office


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


def test_hours_stay_with_whoever_had_the_id_then(office):
    office.punch(working([3], "08:00", "16:00"))("people", "remove", "0042")
    office.load("id,name\n42,Newcomer\n")
    days = office.punch(working([4], "08:00", "12:00")).days()
    assert [(x["name"], x["hours"]) for x in days] == [("Ada Byron", "8.00"), ("Ada Byron", "4.00")]
