"""Someone who can write to the database, but has not the master key."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from appliance.access.records import Outcome
from appliance.access.settings import Settings
from appliance.geometry.rig import Rig
from appliance.store.home import DATABASE, create_home, open_home
from tests.acts import ACT

COLUMNS = "epoch utc clock_source boot_id monotonic outcome person details actor seal door origin"
UNCOUNT = "UPDATE sqlite_sequence SET seq = (SELECT max(sequence) FROM events)"


def append(folder, count):
    with open_home(folder) as home:
        for number in range(count):
            home.journal.note(ACT, Outcome.UNLOCKED, "someone", number=number)


@pytest.fixture
def folder(tmp_path):
    create_home(tmp_path, Settings(timezone="UTC"), Rig(mm_per_pixel=0.25))
    append(tmp_path, 6)
    return tmp_path


def meddle(folder, script):
    with closing(sqlite3.connect(folder / DATABASE)) as connection:
        drops = "DROP TRIGGER events_refuse_update; DROP TRIGGER events_refuse_delete"
        connection.executescript(f"{drops}; {script}")


def faults(folder):
    with open_home(folder) as home:
        return [*home.journal.faults()]


@pytest.mark.parametrize("column", COLUMNS.split())
def test_a_change_to_any_column_is_found(folder, column):
    value = {"seal": "x'00'", "clock_source": "2 - clock_source / 2", "monotonic": "1.5"}
    meddle(folder, f"UPDATE events SET {column} = {value.get(column, '0')} WHERE sequence = 3")
    assert faults(folder)[0].startswith("event 3 has been changed")


@pytest.mark.parametrize(
    ("which", "fault"),
    [
        ("= 1", "event 1 is missing"),
        ("IN (3, 4)", "events 3 to 4 are missing"),
        ("> 4", "the events after 4 are missing"),
        ("> 0", "the events after 0 are missing"),
    ],
)
def test_missing_events_are_named(folder, which, fault):
    meddle(folder, f"DELETE FROM events WHERE sequence {which}")
    assert faults(folder) == [fault]


@pytest.mark.parametrize("link", ["link", "(SELECT seal FROM events WHERE sequence = 4)"])
def test_later_events_do_not_cover_for_an_end_that_was_cut_off(folder, link):
    script = f"DELETE FROM events WHERE sequence > 4; {UNCOUNT}; UPDATE terminal SET link = {link}"
    meddle(folder, script)
    append(folder, 3)
    assert faults(folder)[0].startswith("event 5 has been changed, or what came just before")


def test_a_journal_that_was_emptied_does_not_pass_for_a_new_one(folder):
    meddle(
        folder, "DELETE FROM events; DELETE FROM sqlite_sequence; UPDATE terminal SET link = x''"
    )
    append(folder, 1)
    assert faults(folder)[0].startswith("event 1 has been changed")


@pytest.mark.parametrize("sequence", [0, -5, 7, (1 << 63) - 1])
def test_an_event_that_was_put_in_is_found_wherever_it_is(folder, sequence):
    copied = ", ".join(COLUMNS.split())
    meddle(folder, f"INSERT INTO events SELECT {sequence}, {copied} FROM events LIMIT 1")
    assert faults(folder)


def test_a_mark_kept_elsewhere_shows_that_an_old_copy_was_put_back(folder, handgate):
    shutil.copy(folder / DATABASE, folder / "old")
    append(folder, 1)
    mark = handgate("audit", "--home", folder, check=True).stdout
    append(folder, 1)
    assert handgate("audit", "--home", folder, "--since", mark).returncode == 0
    shutil.copy(folder / "old", folder / DATABASE)
    done = handgate("audit", "--home", folder, "--since", mark)
    assert (done.returncode, "event 7 is not the one that was marked" in done.stderr) == (1, True)
