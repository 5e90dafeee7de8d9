"""handgate events, handgate audit"""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from appliance.cli.common import say
from appliance.errors import MOST_LISTED, HandgateError, NotFoundError, listing
from appliance.files.dates import read_date
from appliance.files.moments import day_in, only_reading, readings_of
from appliance.office.lines import Lines
from appliance.office.selection import read_outcome, uuids_with
from appliance.store.home import Home, open_home, open_journal
from appliance.store.journal import Wanted

FOLLOW_SECONDS = 0.2


def run(
    folder: Path,
    ids: Sequence[str],
    by: Sequence[str],
    outcomes: Sequence[str],
    doors: Sequence[str],
    span: tuple[str | None, str | None],
    last: int | None,
    follow: bool,
) -> None:
    with open_home(folder) as home:
        lines = Lines(home)
        since, before = (_moment(text, lines.zone, end) for end, text in enumerate(span))
        actors = [actor for name in by for actor in _actors(home, name)]
        wanted = Wanted(
            uuids_with(home, ids), [*map(read_outcome, outcomes)], since, before, actors
        )
        wanted = wanted._replace(doors=[x for door in doors for x in home.doors.in_journal(door)])
        last = 10 if follow and last is None and not since else last
        after = 0 if last is None else home.journal.before_last(last, wanted)
        while True:
            newest = home.journal.newest()
            for entry in home.journal.entries(wanted, after):
                sys.stdout.write(f"{json.dumps(lines.of(entry, with_resemblance=True))}\n")
                after = entry.sequence
            if not follow:
                return
            sys.stdout.flush()
            after = max(after, newest)
            while home.journal.newest() <= after:
                time.sleep(FOLLOW_SECONDS)
            lines.id_of.cache_clear()


def audit(folder: Path, earlier: str | None) -> None:
    with open_journal(folder) as journal:
        newest = journal.newest()
        # There can be one for each event, and those that are not listed are only counted.
        faults = [x if place < MOST_LISTED else "" for place, x in enumerate(journal.faults())]
        if earlier:
            number, _, seal = earlier.strip().lower().partition(":")
            if not (number.isdecimal() and len(number) < 19 and seal):
                raise HandgateError("--since takes a mark as this command prints it: NUMBER:SEAL")
            if journal.seal_of(int(number)) != seal:
                faults.append(f"event {number} is not the one that was marked")
        mark = f"{newest}:{journal.seal_of(newest)}"
    if faults:
        heading = "the journal is not as it was written:"
        raise HandgateError(listing(heading, faults))
    say(f"All {newest:,} events are as they were written.")
    if newest:
        print(mark)


def _actors(home: Home, name: str) -> list[str]:
    """An ID, if anyone has had it; else a user of the shell or the console, or a token."""
    with suppress(NotFoundError):
        return uuids_with(home, [name])
    return [kind + name for kind in ("", "shell user ", "console user ", "API token ")]


def _moment(text: str | None, zone: ZoneInfo, days_on: int) -> datetime | None:
    """A day alone starts a span at its start, and ends one at its end."""
    if text is None:
        return None
    if ":" not in text and not day_in(text):
        day = min(read_date(text), date.max - timedelta(2)) + timedelta(days_on)
        return datetime.combine(day, datetime.min.time(), zone)
    # ISO 8601 in any year: unlike a punch, an event can be of 1970.
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)
    return datetime.fromtimestamp(only_reading(readings_of(text, zone), zone), zone)
