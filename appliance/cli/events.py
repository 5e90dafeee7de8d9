"""handgate events, handgate audit"""

import json
import sys
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from appliance.access.records import Outcome
from appliance.cli.common import say
from appliance.errors import HandgateError, listing
from appliance.files.dates import read_date
from appliance.office.lines import Lines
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
        wanted = Wanted(
            _uuids(home, ids), [*map(read_outcome, outcomes)], since, before, _actors(home, by)
        )
        wanted = wanted._replace(doors=[x for door in doors for x in home.doors.in_journal(door)])
        last = 10 if follow and last is None and not since else last
        after = 0 if last is None else home.journal.before_last(last, wanted)
        while True:
            newest = home.journal.newest()
            for entry in home.journal.entries(wanted, after):
                sys.stdout.write(f"{json.dumps(lines.of(entry))}\n")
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
        faults = list(journal.faults())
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


def _uuids(home: Home, ids: Sequence[str]) -> list[str]:
    for typed_id in ids:
        if not (typed_id and home.people.ever_with_id(typed_id)):
            raise HandgateError(f"nobody has had the ID {typed_id[:40]!r}")
    return [uuid for typed_id in ids for uuid in home.people.ever_with_id(typed_id)]


def _actors(home: Home, names: Sequence[str]) -> list[str]:
    """An ID, if anyone has had it; else a user of the shell or the console, or a token."""
    kinds = ("", "shell user ", "console user ", "API token ")
    named = {name: [kind + name for kind in kinds] for name in names}
    return [actor for name in names for actor in home.people.ever_with_id(name) or named[name]]


def read_outcome(text: str) -> Outcome:
    try:
        return Outcome(text.lower().replace("-", " ").replace("_", " "))
    except ValueError as error:
        raise HandgateError(f"an outcome is one of: {', '.join(Outcome)}") from error


def _moment(text: str | None, zone: ZoneInfo, days_on: int) -> datetime | None:
    """A day alone starts a span at its start, and ends one at its end."""
    if text is None:
        return None
    try:
        if ":" not in text:
            midnight = datetime.combine(read_date(text), datetime.min.time(), zone)
            return midnight + timedelta(days_on)
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)
    except (ValueError, OverflowError) as error:
        raise HandgateError(f"{text[:40]!r} is not a time, such as 2030-12-25T08:00") from error
