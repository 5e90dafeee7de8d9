"""Large changes leave gaps for the door, and can be stopped in any of them."""

import fcntl
import time
from types import SimpleNamespace

import pytest

from appliance.access.records import Outcome
from appliance.errors import HandgateError
from appliance.store import pace
from appliance.store.home import CONFIG, open_home
from tests.acts import ACT
from tests.attendance.office import WHY, working

PEOPLE = "id,name\n1,One\n2,Two\n3,Three\n"
PUNCHES = "id,time,direction,job\n" + "".join(
    f"7,2025-03-10 {each}\n" for each in ("08:00,in,", "12:00,transfer,20", "16:00,out,")
)
LEAVE = ("leave", "add", "2025-03-11", "--kind", "holiday", "--hours", "8", "--everyone", *WHY)
CHANGES = {
    "people": lambda office: office.load(PEOPLE),
    "punches": lambda office: office.take(PUNCHES),
    "leave": lambda office: office(*LEAVE),
    "approval": lambda office: office("periods", "approve", "2025-03-03"),
}


@pytest.fixture
def in_each_gap(office, monkeypatch):
    """Each slice then holds one item."""
    office.punch(working([3], "08:00", "16:00")).punch(working([4], "08:00", "15:00"), "7")
    monkeypatch.setattr(pace, "SLICE_SECONDS", 0)
    monkeypatch.setattr(pace, "HANDOVER_SECONDS", None)

    def arrange(happening):
        def sleep(seconds):
            if seconds is not None:
                happening()

        monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=time.monotonic, sleep=sleep))

    return arrange


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("change", "gaps"), [("people", 3), ("punches", 3), ("leave", 4), ("approval", 2)]
)
def test_the_door_records_in_gaps_that_no_other_long_writer_can_take(
    office, in_each_gap, change, gaps
):
    def visit():
        door.journal.note(ACT, Outcome.EXIT_REQUEST)
        with (office.home / CONFIG).open() as turn, pytest.raises(BlockingIOError):
            fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)

    with open_home(office.home) as door:
        door.database.wait_at_most(0)
        in_each_gap(visit)
        CHANGES[change](office)
    assert len(office.lines("events", "--outcome", "exit request")) == gaps


def test_an_interrupted_import_says_so_and_the_next_finishes_it(office, in_each_gap):
    in_each_gap(interrupt)
    for change in ("people", "punches"):
        with pytest.raises(HandgateError, match="only part was written; do it again to finish"):
            CHANGES[change](office)
    in_each_gap(lambda: None)
    assert office.load(PEOPLE).startswith("2 added, 0 changed, 1 as they were")
    assert office.take(PUNCHES) == "2 added, 1 here already.\n"
    assert office.column("jobs")["03-10"] == "usual: 4.00, 20: 4.00"


@pytest.mark.parametrize("change", ["punches", "leave"])
def test_payroll_waits_for_hours_that_were_only_partly_written(office, in_each_gap, change):
    gusto = ("timesheet", "--period", "2025-03-03", "--format", "gusto")
    with open_home(office.home) as home:
        before = home.journal.newest()
        in_each_gap(lambda: home.journal.newest() > before and interrupt())
        with pytest.raises(HandgateError, match="only part"):
            CHANGES[change](office)
    in_each_gap(lambda: None)
    office.take("id,time,direction\n42,2025-03-20 08:00,in\n")  # another file
    assert "has not finished" in office(*gusto, status=3).stderr
    with pytest.raises(HandgateError, match="has not finished"):
        CHANGES["approval"](office)
    CHANGES[change](office)
    CHANGES["approval"](office)


def test_an_interrupted_import_can_be_given_up(office, in_each_gap):
    in_each_gap(interrupt)
    with pytest.raises(HandgateError, match="only part"):
        office.take(PUNCHES.replace("03-10", "03-24"))
    in_each_gap(lambda: None)
    assert "Approved" in office("periods", "approve", "2025-03-03", "--anyway").stderr


def test_the_hours_of_an_interrupted_approval_count_for_nothing(office, in_each_gap):
    in_each_gap(interrupt)
    with pytest.raises(AssertionError):  # that it exited with 0
        CHANGES["approval"](office)
    assert len(office.lines("events", "--outcome", "hours approved")) == 1
    in_each_gap(lambda: None)
    office.punch(working([4], "16:00", "17:00"), "7")
    CHANGES["approval"](office)
    assert office.hours == {"03-03": "8.00", "03-04": "8.00"}
    assert not office.exceptions


def test_an_import_does_not_undo_what_was_changed_while_it_ran(office, in_each_gap):
    in_each_gap(lambda: office("people", "disable", "7"))
    with pytest.raises(HandgateError, match=r"only part .* row 3: ID 7 has just been changed"):
        office.load("id,name\n1,One\n7,Mary W. Jackson\n")
    assert office.people("enabled")["7"] is False


def test_a_bad_last_item_changes_nothing(office, in_each_gap):
    in_each_gap(lambda: None)
    office("leave", "add", "2025-03-11", "--kind", "holiday", "--hours", "4", "--id", "42", *WHY)
    before = office.lines("events")
    with pytest.raises(HandgateError, match=r"nothing was added\. ID 0042"):
        office(*LEAVE)
    with pytest.raises(HandgateError, match="row 3: it has the same card as row 2"):
        office.load(f"id,name,card\n1,One,1:2\n2,Two,{1 << 16 | 2}\n")
    with pytest.raises(HandgateError, match="row 5"):
        office.take(PUNCHES + "7,never,in,\n")
    assert office.lines("events") == before
