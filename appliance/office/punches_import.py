"""Adds the punches in a file that are not here yet."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from appliance.access.records import Act, Outcome
from appliance.attendance.approvals import count_in
from appliance.attendance.known import Known
from appliance.attendance.ledger import punch_details
from appliance.attendance.punches import DAY, HOUR, MINUTE, Direction, Punch, read_job
from appliance.errors import HandgateError, listing
from appliance.files.dates import Order, OrderError, order_shown_by
from appliance.files.moments import day_in, only_reading, readings_of
from appliance.files.punch_files import Listed, StateColumnError, listed_punches, read_direction
from appliance.office import bulk
from appliance.office.advice import Advice
from appliance.office.choices import Occurrence
from appliance.office.review import came_late
from appliance.store.holders import Holders
from appliance.store.home import Home

MOST_ROWS = 1_000_000


class Options(NamedTuple):
    dates: Order | None
    repeated_hour: Occurrence | None
    state_column: int | None
    skip_bad_rows: bool
    dry_run: bool
    advice: Advice = Advice.PAGE


class Read(NamedTuple):
    line: int
    readings: list[int]  # two, in the hour that the clocks repeat
    direction: Direction
    job: str


def take(home: Home, act: Act, path: Path, options: Options) -> list[str]:
    """What there is to say of it."""
    unread: list[str] = []
    try:
        rows = list(islice(listed_punches(path, options.state_column, unread), MOST_ROWS + 1))
    except StateColumnError as error:
        raise HandgateError(f"{error}: {options.advice.option('state-column')} 3 or 4") from error
    if not rows:
        raise HandgateError(f"{path} holds no punches")
    if len(rows) > MOST_ROWS:
        raise HandgateError(f"{path} has over {MOST_ROWS:,} punches: split it")
    count, errors = len(rows), dict[int, str]()
    by_person = _read(home, holders := Holders(home), rows, options, errors)
    del rows
    disputed = _disputed(holders, by_person)
    new = [
        (punch, person)
        for person, read in sorted(by_person.items())  # as the indexes are, which is quicker
        for punch in sorted(_new(home, person, read, options, disputed, errors))
    ]
    named = [f"row {line}: {error}" for line, error in sorted(errors.items())]
    if errors and not options.skip_bad_rows:
        remedy = f"to take all but these, {options.advice.option('skip-bad-rows')}"
        raise HandgateError(listing(f"nothing was imported from {path}; {remedy}:", named))
    records = (act.record(Outcome.PUNCH_IMPORTED, x, **punch_details(p)) for p, x in new)
    if not options.dry_run:
        bulk.write_hours(
            home,
            _described(home, by_person),
            records,
            lambda some: home.journal.extend(some, act.stamp),
        )
    counts = f"{len(new):,} added, {count - len(new) - len(errors):,} here already"
    counts += f", {len(errors):,} skipped" if errors else ""
    notes = [f"Skipped {each}" for each in named]
    notes.append(
        f"Nothing was written. It would leave {counts}." if options.dry_run else f"{counts}."
    )
    if unread:
        notes.append(f"These columns were ignored: {', '.join(unread)}.")
    if ahead := sum(punch.at > act.stamp.at + DAY for punch, _ in new):
        notes.append(f"Dated after today, perhaps by a wrong clock: {ahead:,}.")
    late = count_in(home.timebook.locks(), (punch.at for punch, _ in new))
    return [*notes, *(came_late(*each, options.advice) for each in late.items())]


def _described(home: Home, by_person: dict[str, list[Read]]) -> str:
    """The same for the same file, whatever its name."""
    moments = [row.readings[0] for rows in by_person.values() for row in rows] or [0]
    first, last = (home.timebook.workdays.local(end(moments)) for end in (min, max))
    return f"The import of {len(moments):,} punches from {first:%Y-%m-%d} to {last:%Y-%m-%d}"


def _read(
    home: Home, holders: Holders, rows: list[Listed], options: Options, errors: dict[int, str]
) -> dict[str, list[Read]]:
    zone = home.timebook.workdays.zone
    order = options.dates or order_shown_by(day_in(row.time) or row.day for row in rows)
    by_person = defaultdict[str, list[Read]](list)
    for row in rows:
        try:
            readings = readings_of(row.time, zone, order, row.day)
            job = read_job(row.job, home.settings.attendance.jobs)
            read = Read(row.line, readings, read_direction(row.direction), job)
            by_person[holders.at(row.id, readings[0])].append(read)
        except OrderError as error:
            errors[row.line] = f"{error}, or {options.advice.option('dates')}"
        except HandgateError as error:
            errors[row.line] = str(error)
    return by_person


def _disputed(holders: Holders, by_person: dict[str, list[Read]]) -> set[int]:
    """A clock's file goes back years, and a forgotten person's ID may have a new holder."""
    moments = [row.readings[0] for rows in by_person.values() for row in rows]
    theirs = holders.punches_of_the_forgotten(min(moments, default=0), max(moments, default=0) + 1)
    return {
        row.line
        for person, rows in by_person.items()
        for row in rows
        if (former := theirs.get((row.readings[0], row.direction)))
        and holders.could_have_had_the_id_of(person, former)
    }


def _new(
    home: Home,
    person: str,
    rows: list[Read],
    options: Options,
    disputed: set[int],
    errors: dict[int, str],
) -> Iterator[Punch]:
    moments = [row.readings[0] for row in rows]
    ledger = home.timebook.ledger(person, min(moments) - MINUTE, max(moments) + 3 * HOUR)
    in_file = {(at, row.direction) for row in rows for at in row.readings}
    here = Known(ledger, in_file, home.settings.attendance.jobs)
    for line, readings, direction, job in sorted(rows, key=lambda row: row.job, reverse=True):
        if options.repeated_hour:
            readings = [readings[0 if options.repeated_hour is Occurrence.FIRST else -1]]
        if any(here.has(Punch(at, direction, job)) for at in readings):
            continue
        if line in disputed:
            errors[line] = "someone who has been forgotten made this punch, perhaps under this ID"
            continue
        try:
            punch = Punch(only_reading(readings, home.timebook.workdays.zone), direction, job)
        except HandgateError as error:
            errors[line] = f"{error}, or {options.advice.option('repeated-hour')}"
        else:
            here.add(punch)
            yield punch
