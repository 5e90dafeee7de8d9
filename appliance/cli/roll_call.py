"""handgate roll-call"""

from collections import Counter
from pathlib import Path

from appliance.attendance.pairing import LONGEST_STRETCH
from appliance.attendance.presence import Standing, standing
from appliance.cli.common import say
from appliance.files.moments import only_reading, readings_of
from appliance.hardware.clock import SystemClock
from appliance.store.home import Home, open_home


def run(folder: Path, when: str | None) -> None:
    with open_home(folder) as home:
        book, workdays, counts = home.timebook, home.timebook.workdays, Counter[Standing]()
        at = only_reading(readings_of(when, workdays.zone), workdays.zone) if when else _now(home)
        for worker in book.workers():
            ledger = book.ledger(worker.uuid, at - LONGEST_STRETCH, at + 1)
            if found := standing(ledger, at, workdays.rules):
                state, punch = found
                counts[state] += 1
                since = workdays.clock_time(punch.at, workdays.local(at).date())
                print(f"{worker.id:<14}  {state:<17}  since {since:<9}  {worker.name}")
    summary = ", ".join(f"{counts[each]:,} {each}" for each in Standing if counts[each])
    say(f"At {workdays.local(at):%Y-%m-%d %H:%M}: {summary or 'nobody is punched in'}.")


def _now(home: Home) -> int:
    """By a wrong clock, everyone would seem to have left, or not to have come."""
    vouched = home.journal.last_trusted_time()
    if (now := SystemClock(vouched).stamp()).trusted or not vouched:
        return now.at
    say("The clock is untrusted. This is the last known time, with the punches made since.")
    return int(vouched.timestamp())
