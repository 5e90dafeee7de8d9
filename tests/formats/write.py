"""Writes this release's fixtures, once. Usage: python -m tests.formats.write

Two doors of a made-up firm work through a fortnight, with the real commands, dialogues, vision and
PostgreSQL. What is kept is the front door's folder, its backup, and the site's database.
"""

import json
import lzma
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import closing
from dataclasses import astuple, replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from appliance.access.roles import Role, Scope
from appliance.access.stamp import ClockSource
from appliance.cli.acting import acting
from appliance.files.models import read_matcher, vision_digest
from appliance.geometry import scheme
from appliance.links.site import server
from appliance.matching.weights import Weights
from appliance.simulator.builds import LOW
from appliance.simulator.units import calibrated
from appliance.store.accounts import Account
from appliance.store.home import CONFIG, CONSOLE, DATABASE, KEY, RIG, WIRING, write_rig
from appliance.vision.runtime import prepare_process
from appliance.web import passwords
from tests.attendance.office import WHY, working
from tests.door.unit import BOSS, BOSS_ID, BOSS_PIN, OWNER, STRANGER, card
from tests.formats import releases
from tests.formats.releases import commands_at, local, shown, terminal_in
from tests.site.doors import PASSPHRASE, Site
from tests.site.receivers import API_KEY, FrappeStandIn, web_server
from tests.site.servers import postgres_programs, running_postgres
from tests.site.test_deliveries import delivered

PIN, CARD_PIN, PASSWORD = "97531", "8642", "four odd words here"
SETTINGS = (CONFIG, WIRING, CONSOLE, RIG)
STAFF = """\
id,name,card,payroll_id,schedule,valid_until,door_groups
0042,Zoë Ñandú,137:52078,001001,Day shift,2099-12-31,Workshop
7,Tomas Brandvold,137:700,001002,,,
8,Ilse Marrowby,,001003,,,
9,Someone Forgotten,137:900,,,,
"""


def main(folder):
    if folder.exists():
        sys.exit(f"{folder} exists, and a release's fixtures never change")
    prepare_process()
    with (
        TemporaryDirectory() as scratch,
        running_postgres(fsync="off", timezone="UTC") as postgres,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr("appliance.cli.acting.shell_user", lambda: "shell user installer")
        with (site := Site(Path(scratch), postgres)).stack:
            front, expected = _live_through(site)
            _keep(site, front, expected, draft := Path(scratch, "fixtures"))
        shutil.copytree(draft, folder)


def _live_through(site):
    with commands_at("2025-03-01 09:00"):
        front, back = site.door("front", _install(site.unjoined("front"))), site.door("back")
        _take_on_staff(front)
        token = _open_accounts(front)
    with closing(terminal_in(front.home, "2025-03-01 10:00", poses=count(1))) as unit:
        _enrol(unit, front)
        _first_week(unit, front, site)
        _second_week(unit, front, back, site)
    with commands_at("2025-03-17 09:00"):
        _deliver(front)
        threshold = _refit(front)
        site.settle()
        front("holidays", "add", "2025-07-04", "--name", "Not yet sent to the site")
    return front, {"token": token, "refit": {"vision": vision_digest(), "threshold": threshold}}


def _install(door):
    parts = "--lock strike --relay-on high --keypad matrix --reader cards --display ssd1306"
    door("setup", *parts.split(), "--switches", "exit,contact,tamper", "--serves", "both")
    door("console", "close", "--port", 8441)
    door("console", "remote-unlock", "on")
    door.configure("attendance", daily_overtime_hours=9.0, jobs={"20": "Paint shop"})
    door.configure("door", unlock_seconds=5.0)
    with acting(door.home, "") as (home, act):
        write_rig(door.home, calibrated(LOW), home.journal, act)
    return door


def _take_on_staff(door):
    door("schedules", "set", "Day shift", "Mon-Fri 06:30-19:00, Sat 08:00-13:00", "--rings")
    door("holidays", "add", "2025-12-25", "--name", "Christmas Day")
    door("door-groups", "set", "Workshop", "front")
    door.load(STAFF)
    door("people", "set", "7", "--entry", "card+pin", "--pin", input=CARD_PIN)


def _open_accounts(door):
    with acting(door.home, "") as (home, act):
        for name, role in (("manager", Role.ADMINISTRATOR), ("clerk", Role.PAYROLL)):
            home.accounts.add(Account(name, role, passwords.hashed(name, PASSWORD)), act)
        return home.accounts.issue("payroll-program", "clerk", [Scope.READ, Scope.HOURS], act)


def _enrol(unit, door):
    unit.button().keys(f"{BOSS_ID}#1{BOSS_PIN}#{BOSS_PIN}#").place_and_lift(*[BOSS] * 5)
    for typed_id, hand in (("0042", OWNER), ("9", 3)):
        unit.skip(60).sign_in().keys(f"1#{typed_id}#1").place_and_lift(*[hand] * 5).keys("**")
        assert unit.shell.templates.has(unit.person(typed_id).uuid), unit.pins.screens
    with commands_at("2025-03-01 11:00"):
        door("people", "set", "0042", "--entry", "hand+pin", "--pin", input=PIN)


def _punch(unit, local_time, keys, hand=OWNER):
    unit.skip(60).clock.set(local(local_time))
    unit.keys(keys).visit("0042", hand).keys(f"{PIN}#" if hand == OWNER else "")


def _first_week(unit, door, site):
    """It is corrected and approved."""
    for when, keys in (("08:00", "#1"), ("10:00", "#420#"), ("12:00", "#3"), ("12:30", "#1")):
        _punch(unit, f"2025-03-03 {when}", keys)
    _punch(unit, "2025-03-03 18:30", "#2")
    _punch(unit, "2025-03-04 08:00", "#1")
    with commands_at("2025-03-10 07:00"):
        door("punches", "add", "0042", "2025-03-04 16:00", "out", *WHY)
        door.punch(working([3, 4], "09:00", "17:00") + ", 03-05 09:00 in", "7")
        door.punch("03-08 22:00 in, 03-09 06:00 out", "8")  # the clocks go forward
        door("punches", "change", door.number_of("03-04 17:00"), "--time", "16:30", *WHY)
        door("punches", "void", door.number_of("03-05 09:00"), *WHY)
        door("leave", "add", "2025-03-06", "--id", "7", "--kind", "sick", "--hours", "7.5", *WHY)
        site.settle()
        door("periods", "approve", "2025-03-03")


def _second_week(unit, door, back, site):
    """It leaves whatever can be left open."""
    with commands_at("2025-03-10 07:30"):
        back.punch("03-07 09:00 in, 03-07 11:00 out", "7")  # late: it has not heard of the approval
        back.punch(working([11], "09:00", "15:00"), "7")
        door("people", "remove", "8")
        door("people", "remove", "9", "--forget")
    _punch(unit, "2025-03-10 08:00", "#1", STRANGER)
    with commands_at("2025-03-10 08:30"):
        door("punches", "approve", door.number_of("03-10 08:00"), *WHY)
    _punch(unit, "2025-03-10 16:00", "#2")
    unit.skip(60).pins.show_card(card(700))
    assert unit.send().keys(f"{CARD_PIN}#").is_unlocked
    unit.skip(60).press_exit().open_door().shut_door().skip(60).open_door().shut_door()
    unit.skip(60).visit("0042", STRANGER).skip(60).visit("555", STRANGER)
    unit.clock.source = ClockSource.NONE
    unit.restart(reboot=True).skip(60).keys("#1").visit(BOSS_ID, BOSS)
    with commands_at("2025-03-12 09:00"):
        site.settle()


def _deliver(door):
    """Frappe HR knows only one of them, so the others' punches are parked."""
    with web_server(FrappeStandIn("0042")) as address:
        door("links", "frappe", address, "--from", "2025-03-01", input=API_KEY)
        delivered(door, "frappe")


def _refit(door):
    """With its covariances' diagonals alone: a whole one would take 300 kB."""
    with acting(door.home, "") as (home, act):
        bundled = read_matcher()
        mean, *covariances = astuple(bundled.weights)
        weights = Weights(mean, *(np.diag(each.diagonal()) for each in covariances))
        home.matchers.replace(replace(bundled, weights=weights, rig=home.rig.digest), act)
        return home.matchers.in_force().threshold


def _keep(site, door, expected, folder):
    (folder / "home").mkdir(parents=True)
    with commands_at("2025-03-17 10:00"):
        door.back_up()
        expected |= _expected(door)
    with door.opened() as home:
        tables = [*home.database.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        empty = [x for (x,) in tables if not home.database.value(f"SELECT 1 FROM {x}")]
    assert not empty, f"the story must leave a row in each of {empty}"
    for name in (*SETTINGS, KEY):
        (folder / "home" / name).write_bytes((door.home / name).read_bytes())
    packed = lzma.compress((door.home / DATABASE).read_bytes())
    (folder / "home" / releases.PACKED_DATABASE).write_bytes(packed)
    shutil.copyfile(door.folder / "backup", folder / releases.BACKUP)
    shutil.copyfile(site.key, folder / releases.SITE_KEY)
    (folder / releases.SITE_DUMP).write_text(_dump(site))
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in expected.items())
    (folder / releases.EXPECTED).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _expected(door):
    return {
        "migrations": releases.migration_digests(),
        "site": {"version": server.VERSION, "schema": releases.site_schema_digest()},
        "passphrase": PASSPHRASE,
        "account": {"name": "clerk", "password": PASSWORD},
        "visitor": {"id": "0042", "hand": OWNER, "pin": PIN},
        "stranger's hand": STRANGER,
        "mark": door("audit").stdout.strip(),
        "settings": _settings(door),
        "shown": {name: shown(door, name) for name in releases.SHOWN},
        "templates": {
            "scheme": scheme.VERSION,
            "names": scheme.NAMES,
            "by_id": releases.templates(door),
        },
    }


def _settings(door):
    """As JSON can hold them."""
    tables = {name: tomllib.loads((door.home / name).read_text()) for name in SETTINGS}
    return json.loads(json.dumps(tables, default=str))


def _dump(site):
    """Plain statements: no roles, and none of the comments and psql commands round them."""
    options = ["--schema=handgate", "--inserts", "--no-owner", "--no-privileges"]
    text = subprocess.check_output(
        [postgres_programs() / "pg_dump", *options, site.address], text=True
    )
    return re.sub(r"(?m)^(--.*|\\.*|)\n", "", text)


if __name__ == "__main__":
    main(releases.HERE / version("handgate"))
