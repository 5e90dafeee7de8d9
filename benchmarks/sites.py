"""Builds a site of any size: made-up people, and their working days."""

import json
import random
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from appliance.access.records import Act, Details, Outcome
from appliance.access.roles import Role
from appliance.geometry.rig import Rig
from appliance.hardware.clock import SystemClock
from appliance.matching.template import Template
from appliance.simulator.reference import reference_rig
from appliance.speed.site import make_site
from appliance.store.accounts import Account
from appliance.store.health import Result
from appliance.store.home import DATABASE, open_home
from appliance.web import passwords

CREDENTIALS = {"name": "timer", "password": "only for timing"}

Step = tuple[int, Outcome, Details]  # at that minute of the day
_MATCH: Details = {"distance": 1.9, "threshold": 4.2}
VISIT: Step = (470, Outcome.ACCEPTED, {"with": "ID"} | _MATCH)
IN, BREAK, BACK, OUT = (
    (minute, Outcome.PUNCH, {"direction": direction} | _MATCH)
    for minute, direction in ((480, "in"), (720, "break"), (750, "in"), (1020, "out"))
)
WHOLE_DAY = (VISIT, IN, BREAK, BACK, OUT)

# Unsealed, which is four times as fast. Only `handgate audit` reads a seal.
_EVERYONE = """
INSERT INTO events (epoch, utc, clock_source, boot_id, monotonic, outcome, person, details, seal)
SELECT epoch,
    strftime('%Y-%m-%dT%H:%M:%f000+00:00', :day, (:minute + people.rowid % 13) || ' minutes'),
    1, epoch, 0, iif(:slips AND people.rowid % 200 = 10, 'forced', :outcome), people.uuid,
    :details, randomblob(16)
FROM people, terminal
"""


def act() -> Act:
    return Act("the benchmark", SystemClock().stamp())


def weekdays(monday: date, weeks: int) -> list[date]:
    return [monday + timedelta(day, weeks=week) for week in range(weeks) for day in range(5)]


def staff(folder: Path, people: int, owner: Template | None = None, rig: Rig | None = None) -> None:
    """Enrolled, with IDs from 0; a year of health figures; and an account for the console."""
    make_site(folder, rig or reference_rig(), people, owner)
    chance, syllables = random.Random(0), [a + b for a in "bdklmnrstv" for b in "aeiou"]
    with open_home(folder) as home, home.database.transaction():
        for number, person in enumerate(home.people):
            name = " ".join("".join(chance.choices(syllables, k=3)).title() for _ in range(2))
            home.people.overwrite(person, replace(person, name=name, payroll_id=f"{number:06}"))
            for share in [1.1] * 3 if number % 50 == 1 else [0.4]:
                home.health.note_margin(person.uuid, share)
        for back, result in ((back, each) for back in range(365) for each in Result):
            home.health.count(date.today() - timedelta(back), result, people)
        account = Account(CREDENTIALS["name"], Role.ADMINISTRATOR, passwords.hashed(**CREDENTIALS))
        home.accounts.add(account, act())


def work(folder: Path, days: Iterable[date], steps: Sequence[Step], slips: bool = False) -> int:
    """How many events there then are. With `slips`, one in 200 sets off an alarm for an in."""
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        database.executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-2000000")
        for day in days:
            with database:
                for step in steps:
                    minute, outcome, details = step
                    values = {"day": str(day), "minute": minute, "outcome": outcome}
                    values |= {"details": json.dumps(details), "slips": slips and step is IN}
                    database.execute(_EVERYONE, values)
        return database.execute("SELECT max(sequence) FROM events").fetchone()[0]
