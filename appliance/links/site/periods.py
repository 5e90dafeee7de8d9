"""Carries the approval of a pay period to terminals whose journals are in another order.

An approval says what its approver had seen: the last key of each run, which is what one terminal
recorded in one epoch and boot. Each terminal turns that into its own numbers, so that all agree on
which punches came late.
"""

import json
from collections.abc import Iterator
from typing import Any

from appliance.attendance.approvals import REACH
from appliance.attendance.ledger import OF_PERIODS, PUNCHES
from appliance.store.database import Database
from appliance.store.journal import Entry, Journal, Wanted

_TAIL = 20  # characters of a key, after those that name its run
_REACH = REACH.total_seconds()
_OF_A_RUN = "FROM events INDEXED BY events_by_key WHERE key > ? AND key < ? || '.'"


def is_overruled(journal: Journal, entry: Entry) -> bool:
    """By another terminal's word on the same days, which reached the site first."""
    own: dict[str, Any] = entry.record.details
    for later in journal.entries(Wanted(outcomes=OF_PERIODS), entry.sequence):
        other: dict[str, Any] = later.record.details
        overlaps = other["from"] <= own["to"] and own["from"] <= other["to"]
        if later.door and overlaps and "overruled" not in other:
            return True
    return False


def seen_by(database: Database, approval: dict[str, Any]) -> str:
    query = f"SELECT key {_OF_A_RUN} AND sequence <= ? ORDER BY key DESC LIMIT 1"
    runs = _runs(database, approval)
    lasts = (database.value(query, f"{each}-", each, approval["through"]) for each in runs)
    return json.dumps([*filter(None, lasts)])


def unseen_here(database: Database, approval: dict[str, Any]) -> str:
    lasts = {key[:-_TAIL]: key for key in json.loads(approval["seen"])}
    query = (
        f"SELECT sequence {_OF_A_RUN} AND outcome IN ({', '.join('?' * len(PUNCHES))})"
        " AND person NOT NULL AND at BETWEEN ? AND ?"
    )
    near = (*PUNCHES, approval["since"] - _REACH, approval["until"] + _REACH)
    unseen = (
        number
        for run in _runs(database, approval)
        for (number,) in database.rows(query, lasts.get(run, f"{run}-"), run, *near)
    )
    return json.dumps([*unseen])


def _runs(database: Database, approval: dict[str, Any]) -> Iterator[str]:
    """But for those that had ended well before the period."""
    is_old = "clock_source AND CAST(strftime('%s', utc) AS INTEGER) < ?"
    has_ended = f"SELECT {is_old} {_OF_A_RUN} ORDER BY key DESC LIMIT 1"
    after = ""
    while key := database.value("SELECT min(key) FROM events WHERE key > ?", after):
        run, after = key[:-_TAIL], f"{key[:-_TAIL]}."
        if not database.value(has_ended, approval["since"] - 2 * _REACH, f"{run}-", run):
            yield run
