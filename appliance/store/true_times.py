"""Gives punches their true times, once the clock can be trusted."""

from dataclasses import replace
from datetime import timedelta

from appliance.access.records import Act, Outcome
from appliance.access.stamp import Stamp
from appliance.attendance.ledger import punch_details
from appliance.store.home import Home
from appliance.store.timebook import as_punch

SLICE = 100  # punches placed at once, so that the door loop keeps turning


def place_by_monotonic_time(home: Home, now: Stamp) -> None:
    """Some of this boot's punches that an untrusted clock timed, now that `now` is trusted."""
    if not home.timebook.unplaced("boot_id", now.boot_id, 1):
        return
    act = Act("the clock", now, "the true time became known")
    rules = home.rules
    with home.database.transaction():
        for entry in home.timebook.unplaced("boot_id", now.boot_id, SLICE):
            then = replace(now, utc=now.utc - timedelta(seconds=now.seconds_since(entry.stamp)))
            punch, person = as_punch(entry), home.people.with_uuid(entry.record.person or "")
            refusal = rules.untimeliness(person, then) if person else None  # unknown until now
            punch = punch._replace(at=then.at, doubt=punch.doubt or str(refusal or ""))
            details = punch_details(punch) | {"punch": entry.sequence}
            home.journal.note(act, Outcome.PUNCH_PLACED, entry.record.person, **details)
