"""handgate punches import"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from appliance.access.records import Outcome
from appliance.attendance.ledger import punch_details
from appliance.attendance.punches import HOUR, Direction, Punch, read_job
from appliance.cli.acting import acting
from appliance.cli.common import listing, say
from appliance.cli.timekeeping import Occurrence
from appliance.errors import HandgateError
from appliance.files.dates import Order, order_shown_by
from appliance.files.moments import day_in, only_reading, readings_of
from appliance.files.punch_files import Listed, listed_punches, read_direction
from appliance.store.holders import Holders
from appliance.store.home import Home

MOST_ROWS = 1_000_000


class Options(NamedTuple):
    dates: Order | None
    repeated_hour: Occurrence | None
    state_column: int | None
    skip_bad_rows: bool
    dry_run: bool


class Read(NamedTuple):
    line: int
    readings: list[int]  # two, in the hour that the clocks repeat
    direction: Direction
    job: str


def run(folder: Path, path: Path, options: Options, reason: str) -> None:
    rows = list(islice(listed_punches(path, options.state_column), MOST_ROWS + 1))
    if not rows:
        raise HandgateError(f"{path} holds no punches")
    if len(rows) > MOST_ROWS:
        raise HandgateError(f"{path} has over {MOST_ROWS:,} punches: split it")
    count, errors = len(rows), dict[int, str]()
    with acting(folder, reason) as (home, act):
        by_person = _read(home, rows, options, errors)
        del rows
        new = [
            (punch, person)
            for person, read in sorted(by_person.items())  # as the indexes are, which is quicker
            for punch in sorted(_new(home, person, read, options, errors))
        ]
        named = [f"row {line}: {error}" for line, error in sorted(errors.items())]
        if errors and not options.skip_bad_rows:
            heading = f"nothing was imported from {path}; --skip-bad-rows would take the rest:"
            raise HandgateError(listing(heading, named))
        records = (act.record(Outcome.PUNCH_IMPORTED, x, **punch_details(p)) for p, x in new)
        home.journal.extend(() if options.dry_run else records, act.stamp)
        late = _count_late(home, [punch for punch, _ in new])
    for each in named:
        say(f"Skipped {each}")
    counts = f"{len(new):,} added, {count - len(new) - len(errors):,} here already"
    counts += f", {len(errors):,} skipped" if errors else ""
    say(f"Nothing was written. It would leave {counts}." if options.dry_run else f"{counts}.")
    if late:
        say(f"In periods that have been approved, and so exceptions: {late:,}.")


def _read(
    home: Home, rows: list[Listed], options: Options, errors: dict[int, str]
) -> dict[str, list[Read]]:
    holders, zone = Holders(home), home.timebook.workdays.zone
    order = options.dates or order_shown_by(day_in(row.time) or row.day for row in rows)
    by_person = defaultdict[str, list[Read]](list)
    for row in rows:
        try:
            readings = readings_of(row.time, zone, order, row.day)
            read = Read(row.line, readings, read_direction(row.direction), read_job(row.job))
            by_person[holders.at(row.id, readings[0])].append(read)
        except HandgateError as error:
            errors[row.line] = f"{error}{', or give --dates' if 'could be' in str(error) else ''}"
    return by_person


def _new(
    home: Home, person: str, rows: list[Read], options: Options, errors: dict[int, str]
) -> Iterator[Punch]:
    """One that has been voided is here too: importing again must not bring it back."""
    moments = [row.readings[0] for row in rows]
    ledger = home.timebook.ledger(person, min(moments), max(moments) + 2 * HOUR + 1)
    here = {(x.at, x.direction) for x in (*ledger.sound, *ledger.voided)}
    for at, direction in list(here):  # attlog.dat writes a transfer as these
        if direction is Direction.TRANSFER:
            here |= {(at, Direction.OUT), (at, Direction.IN)}
    # Of two rows that differ only in their job, the same one wins whatever their order.
    for line, readings, direction, job in sorted(rows, key=lambda row: row.job, reverse=True):
        if options.repeated_hour:
            readings = [readings[0 if options.repeated_hour is Occurrence.FIRST else -1]]
        if here.isdisjoint((at, direction) for at in readings):
            try:
                at = only_reading(readings, home.timebook.workdays.zone)
                here.add((at, direction))
                yield Punch(at, direction, job)
            except HandgateError as error:
                errors[line] = f"{error}, or give --repeated-hour"


def _count_late(home: Home, punches: list[Punch]) -> int:
    locked = {day for lock in home.timebook.locks() for day in lock.period.days()}
    day_of = home.timebook.workdays.day_of
    return sum(day_of(each.at) in locked for each in punches) if locked else 0
