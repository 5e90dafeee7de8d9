"""Carries the approval of a pay period to terminals whose journals are in another order.

An approval says what its approver had seen: the last key of each epoch. Each terminal turns that
into numbers of its own, so that all agree on which punches came late.
"""

import json
from collections.abc import Iterator
from typing import Any

from appliance.access.records import Outcome
from appliance.attendance.approvals import REACH
from appliance.attendance.ledger import PUNCHES
from appliance.store.database import Database
from appliance.store.journal import Entry, Journal, Wanted

OF_PERIODS = (Outcome.PAY_PERIOD_APPROVED, Outcome.PAY_PERIOD_REOPENED)
_EPOCH = 12  # characters, with which a key starts
_OF_AN_EPOCH = "FROM events INDEXED BY events_by_key WHERE key > ? AND key < ? || '.'"


def is_overruled(journal: Journal, entry: Entry) -> bool:
    """By another terminal's word on the same days, which reached the site first."""
    own: dict[str, Any] = entry.record.details
    for later in journal.entries(Wanted(outcomes=OF_PERIODS), entry.sequence):
        other: dict[str, Any] = later.record.details
        overlaps = other["from"] <= own["to"] and own["from"] <= other["to"]
        if later.door and overlaps and "overruled" not in other:
            return True
    return False


def seen_through(database: Database, through: int) -> str:
    query = f"SELECT key {_OF_AN_EPOCH} AND sequence <= ? ORDER BY key DESC LIMIT 1"
    lasts = (database.value(query, each, each, through) for each in _epochs(database))
    return " ".join(filter(None, lasts))


def unseen_here(database: Database, approval: dict[str, Any]) -> str:
    lasts, reach = {x[:_EPOCH]: x for x in approval["seen"].split()}, REACH.total_seconds()
    query = (
        f"SELECT sequence {_OF_AN_EPOCH} AND outcome IN ({', '.join('?' * len(PUNCHES))})"
        " AND person NOT NULL AND at BETWEEN ? AND ?"
    )
    near = (*PUNCHES, approval["since"] - reach, approval["until"] + reach)
    return json.dumps(
        [n for x in _epochs(database) for (n,) in database.rows(query, lasts.get(x, x), x, *near)]
    )


def _epochs(database: Database) -> Iterator[str]:
    epoch = ""
    while key := database.value("SELECT min(key) FROM events WHERE key > ?", f"{epoch}."):
        yield (epoch := key[:_EPOCH])
