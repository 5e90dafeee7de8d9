"""handgate punches add, change, void and approve; handgate leave"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from appliance.access.person import Person
from appliance.attendance.punches import HOUR, MINUTE, Leave, LeaveKind, Punch
from appliance.attendance.workdays import ONE_DAY
from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.cli.selection import working_day
from appliance.errors import HandgateError
from appliance.files.moments import day_in, only_reading, readings_of
from appliance.files.punch_files import read_direction
from appliance.store.corrections import Corrections
from appliance.store.holders import Holders
from appliance.store.home import Home

_KINDS = {each.replace("-", ""): each for each in LeaveKind} | {"pto": LeaveKind.VACATION}


def add(folder: Path, typed_id: str, time: str, direction: str, job: str, reason: str) -> None:
    with _correcting(folder, reason) as (home, corrections):
        zone = home.timebook.workdays.zone
        punch = Punch(only_reading(readings_of(time, zone), zone), read_direction(direction), job)
        number = corrections.add(Holders(home).at(typed_id, punch.at), punch)
    say(f"Added {_told(home, punch, number)}.")


def change(
    folder: Path, number: int, time: str | None, direction: str | None, job: str | None, reason: str
) -> None:
    if (time, direction, job) == (None, None, None):
        raise HandgateError("give --time, --direction or --job")
    with _correcting(folder, reason) as (home, corrections):
        person, old, ledger = corrections.find(number)
        workdays = home.timebook.workdays
        if isinstance(old, Leave):
            raise HandgateError(f"{number} is leave: void it, and add it again")
        # An untrusted clock's date is worth no more than its time.
        day = "" if old in ledger.unplaced else str(workdays.local(old.at).date())
        if not (time or day):
            raise HandgateError(f"nothing vouched for the clock at punch {number}: give --time too")
        readings = _near(old, time, day, workdays.zone) if time else [old.at]
        new = Punch(
            only_reading(readings, workdays.zone),
            read_direction(direction) if direction else old.direction,
            old.job if job is None else job,
        )
        corrections.void(number)
        added = corrections.add(person, new)
    say(f"Voided {number}, and added {_told(home, new, added)}.")


def void(folder: Path, numbers: Sequence[int], reason: str) -> None:
    voided: set[int] = set()
    with _correcting(folder, reason) as (_, corrections):
        for number in numbers:
            voided.update(() if number in voided else corrections.void(number))
    say(f"Voided {', '.join(map(str, sorted(voided)))}.")


def approve(folder: Path, numbers: Sequence[int], reason: str) -> None:
    with _correcting(folder, reason) as (_, corrections):
        for number in dict.fromkeys(numbers):
            corrections.approve(number)
    say(f"{len(set(numbers)):,} approved.")


def add_leave(
    folder: Path,
    ids: Sequence[str],
    everyone: bool,
    days: Sequence[str],
    kind: str,
    hours: str,
    reason: str,
) -> None:
    if everyone == bool(ids):
        raise HandgateError("give either --id or --everyone")
    if not (known := _KINDS.get(re.sub(r"[\W_]", "", kind.lower()))):
        raise HandgateError(f"--kind is one of {', '.join(LeaveKind)}; not {kind[:40]!r}")
    seconds, added = _seconds(hours), list[bool]()
    with _correcting(folder, reason) as (home, corrections):
        holders, staff = Holders(home), list(home.people) if everyone else []
        for day in sorted({*map(working_day, days)}):
            start = home.timebook.workdays.start_of(day)
            chosen = {holders.at(typed_id, start): typed_id for typed_id in ids}
            chosen |= {each.uuid: each.id for each in staff if _is_employed(each, day)}
            for person, typed_id in chosen.items():
                try:
                    added.append(corrections.add_leave(person, Leave(day, known, seconds)))
                except HandgateError as error:
                    raise HandgateError(f"nothing was added. ID {typed_id}: {error}") from error
    say(f"Days of {known}: {added.count(True):,} added, {added.count(False):,} there already.")


@contextmanager
def _correcting(folder: Path, reason: str) -> Iterator[tuple[Home, Corrections]]:
    if not reason.strip():
        raise HandgateError("a correction needs a reason")
    with acting(folder, reason) as (home, act), home.database.transaction():
        yield home, Corrections(home, act)


def _near(old: Punch, time: str, day: str, zone: ZoneInfo) -> list[int]:
    """A time alone is on the punch's date; but 00:10 changed to 23:50 goes back over midnight."""
    readings = readings_of(time, zone, None, day)
    if day and not day_in(time) and abs(later := readings[0] - old.at) > 18 * HOUR:
        other = date.fromisoformat(day) + (-ONE_DAY if later > 0 else ONE_DAY)
        return readings_of(time, zone, None, str(other))
    return readings


def _told(home: Home, punch: Punch, number: int) -> str:
    local = home.timebook.workdays.local(punch.at)
    return f"punch {number}: {punch.direction} on {local:%A %Y-%m-%d at %H:%M}"


def _seconds(hours: str) -> int:
    if parts := re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])", hours.strip()):
        return int(parts[1]) * HOUR + int(parts[2]) * MINUTE
    if re.fullmatch(r"[0-9]{0,2}[.,]?[0-9]{1,4}", hours.strip()):
        return round(float(hours.replace(",", ".")) * HOUR)
    raise HandgateError(f"write the hours as 7.5 or 7:30, not {hours[:40]!r}")


def _is_employed(person: Person, day: date) -> bool:
    return person.enabled and (person.valid_from or day) <= day <= (person.valid_until or day)
