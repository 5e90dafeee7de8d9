"""What each release wrote, and how to read a terminal back to compare with it."""

import hashlib
import json
import lzma
import re
import shutil
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from itertools import repeat
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from appliance.access.stamp import ClockSource, Stamp
from appliance.files.toml import read_toml
from appliance.files.vision_models import read_reader
from appliance.geometry import scheme
from appliance.geometry.rig import Rig
from appliance.hardware.clock import SystemClock
from appliance.matching import upgrades
from appliance.simulator.builds import LOW
from appliance.simulator.stage import RenderedHand
from appliance.simulator.units import photograph_on
from appliance.store.home import DATABASE, RIG, open_home
from appliance.store.schema import MIGRATIONS
from tests.attendance.office import YEAR, ZONE, rows_of
from tests.door.unit import Unit
from tests.shell import Shell

HERE = Path(__file__).parent
BACKUP, SITE_DUMP, SITE_KEY, EXPECTED = "backup", "site.sql", "site.key", "expected.json"
PACKED_DATABASE = f"{DATABASE}.xz"  # it is mostly empty pages
SHARED = ("people", "timesheet", "schedules", "holidays", "door-groups", "periods")
SHOWN = (*SHARED, "events", "punches", "links", "parked", "unprinted")
WORDED = ("exceptions", "notes")  # a later release may put these in other words
LATER = "2027-06-07 09:00"  # a Monday, long after the fixtures' own days


class Release:
    def __init__(self, folder):
        self.folder, self.expected = folder, json.loads((folder / EXPECTED).read_text())

    def copy_home(self, home):
        shutil.copytree(self.folder / "home", home, ignore=shutil.ignore_patterns(PACKED_DATABASE))
        packed = (self.folder / "home" / PACKED_DATABASE).read_bytes()
        (home / DATABASE).write_bytes(lzma.decompress(packed))
        return Commands(home)

    def restore(self, home):
        (passphrase := home.with_name("passphrase")).write_text(self.expected["passphrase"])
        (shell := Commands(home))("restore", self.folder / BACKUP, "--passphrase-file", passphrase)
        return shell

    def assert_holds(self, shell, *names):
        for name in names:
            assert_like(self.expected["shown"][name], shown(shell, name))

    def assert_has_the_templates(self, shell, as_enrolled=False):
        """A site carries a template as it was enrolled."""
        kept = self.expected["templates"]
        redefined = (x for since, x in upgrades.REDEFINED.items() if since > kept["scheme"])
        names = sorted({*kept["names"]}.intersection(scheme.NAMES).difference(*redefined))
        assert len(names) >= 0.6 * len(scheme.NAMES)  # or people would have to enrol again
        then, now = ([each.index(x) for x in names] for each in (kept["names"], scheme.NAMES))
        found = templates(shell)
        assert found.keys() == kept["by_id"].keys()
        for typed_id, parts in kept["by_id"].items():
            if as_enrolled:
                parts = parts | {"millimetres": parts["enrolled"], "visits": []}
            for part, hands in parts.items():
                np.testing.assert_array_equal(
                    [np.array(each, float)[now] for each in found[typed_id][part]],
                    [np.array(each, float)[then] for each in hands],
                    f"{part} of {typed_id}",
                )

    def assert_opens_for_its_people(self, home):
        visitor, stranger = self.expected["visitor"], self.expected["stranger's hand"]
        with closing(terminal_in(home, LATER, poses=repeat(0))) as unit:

            def opens(hand, pin):
                unit.skip(60).forget().visit(visitor["id"], hand).keys(f"{pin}#")
                return unit.is_unlocked

            assert opens(visitor["hand"], visitor["pin"])
            assert not opens(visitor["hand"], visitor["pin"] + "0")
            assert not opens(stranger, visitor["pin"])


each_release = pytest.mark.parametrize(
    "release",
    [Release(each.parent) for each in sorted(HERE.glob(f"*/{EXPECTED}"))],
    ids=lambda each: each.folder.name,
)


class Commands(Shell):
    """Of a terminal that is there already."""

    def __init__(self, home):
        self.folder, self.home = home.parent, home


def terminal_in(home, local_time, poses):
    """Its hands are rendered, on the unit that the fixtures were calibrated for, and measured."""
    rig, blank = read_toml(home / RIG, Rig), home.with_name(f"{home.name}-blank")
    unit = Unit(blank, lambda person, _: _measured(rig, person, next(poses)))
    unit.folder = home
    unit.clock.set(local(local_time))
    return unit.restart()


@cache
def _measured(rig, person, placement):
    frame = photograph_on(LOW, RenderedHand(person=person, placement=placement))
    return np.asarray(read_reader(rig).read(frame).millimetres)


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(ZONE))


@contextmanager
def commands_at(local_time):
    stamp = Stamp(local(local_time).astimezone(UTC), ClockSource.NTP, "shell", 1.0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SystemClock, "stamp", lambda _: stamp)
        yield


def shown(shell, name):
    match name:
        case "people":
            return shell.lines("people", "list", "--format", "json")
        case "events":
            return shell.lines("events")
        case "punches":
            return shell.lines("punches", "list", *YEAR)
        case "timesheet":
            days = rows_of(shell("timesheet", "--format", "csv", *YEAR).stdout)
            return [day | {x: bool(day[x]) for x in WORDED} for day in days]
        case "links":
            return [each | {"fault": bool(each["fault"])} for each in shell.lines("links", "list")]
        case "unprinted":
            return _unprinted(shell)
        case "parked":
            return shell.lines("links", "parked")
    return shell.lines(name, "list")


def _unprinted(shell):
    with open_home(shell.home) as home:
        events = range(1, home.journal.newest() + 1)
        return {
            "results": dict(home.health.totals()),
            "failures": {x: home.lockouts.tries(x).failures for x in ("0042", "555")},
            "receipts": [*filter(None, (home.links.receipt("frappe", x) for x in events))],
            "accounts": {each.name: each.role for each in home.accounts},
        }


def assert_like(expected, found):
    """A later release may have more columns and keys, but none may differ."""
    assert _like(expected, found) == expected


def _like(expected, found):
    """What was found, less any keys that were not expected."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: _like(each, found[key]) for key, each in expected.items() if key in found}
    if isinstance(expected, list) and isinstance(found, list):
        return [*map(_like, expected, found), *found[len(expected) :]]
    return found


def templates(shell):
    """Each part as a list of hands, with None for what is missing."""

    def listed(hands):
        return [[None if np.isnan(mm) else mm for mm in hand.tolist()] for hand in hands]

    with open_home(shell.home) as home:
        return {
            home.people.id_of(uuid): {
                "millimetres": listed([template.millimetres]),
                "enrolled": listed([template.enrolled]),
                "placements": listed(template.placements),
                "visits": listed(template.visits),
            }
            for uuid, template in home.templates
        }


def migration_digests():
    return [_digest(";".join(each)) for each in MIGRATIONS]


def site_schema_digest():
    return _digest((files("appliance.links.site") / "schema.sql").read_text())


def _digest(sql):
    """Comments and layout may change."""
    return hashlib.sha256(" ".join(re.sub("--.*", "", sql).split()).encode()).hexdigest()[:16]
