"""handgate schedules, handgate holidays"""

import json
from collections.abc import Sequence
from pathlib import Path

from appliance.access.schedules import Schedule, read_hours
from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.files.dates import read_date
from appliance.store.home import open_home


def set_schedule(
    folder: Path, name: str, hours: str, unlocks: bool, rings: bool, reason: str
) -> None:
    schedule = Schedule(name.strip(), read_hours(hours), unlocks, rings)
    with acting(folder, reason) as (home, act):
        old = home.calendar.schedule(schedule.name)
        home.calendar.set_schedule(schedule, act)
    say(f"{schedule.name}: {schedule.hours}, {home.settings.timezone} time.")
    if unlocks:
        say("In those hours the door stands unlocked, once someone has come in.")
    elif old and old.unlocks:
        say("It no longer unlocks the door: --unlocks would keep that.")
    if rings:
        say("The shift bell rings as each span starts and ends.")
    elif old and old.rings:
        say("It no longer rings the bell: --rings would keep that.")


def remove_schedule(folder: Path, name: str, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        home.calendar.remove_schedule(name, act)


def list_schedules(folder: Path) -> None:
    with open_home(folder) as home:
        for each in home.calendar.schedules():
            uses = {"unlocks": each.unlocks, "rings": each.rings}
            print(json.dumps({"name": each.name, "hours": each.hours} | uses, ensure_ascii=False))


def set_holidays(folder: Path, days: Sequence[str], name: str | None, reason: str) -> None:
    with acting(folder, reason) as (home, act), home.database.transaction():
        for day in (read := sorted({*map(read_date, days)})):
            home.calendar.set_holiday(day, name, act)
    for day in read:
        say(f"{day:%A} {day} is {'no longer ' if name is None else ''}a holiday.")


def list_holidays(folder: Path) -> None:
    with open_home(folder) as home:
        for day, name in home.calendar.holidays().items():
            print(json.dumps({"date": str(day), "name": name}, ensure_ascii=False))
