"""An event as webhooks and MQTT give it."""

from typing import Any

from appliance.attendance.ledger import with_references
from appliance.office.lines import Lines
from appliance.store.home import Home
from appliance.store.journal import Entry

_WITHHELD = {"through", "seen", "unseen"}  # numbers of this terminal's own


def type_of(outcome: str) -> str:
    return outcome.replace(" ", "_")


def message_of(home: Home, entry: Entry) -> dict[str, Any]:
    lines, record = Lines(home), entry.record
    line = lines.of(entry)
    details = {name: x for name, x in lines.details_of(entry).items() if name not in _WITHHELD}
    return {
        "key": entry.key,
        **{name: line[name] for name in ("time", "clock_trusted", "door")},
        "person": record.person,
        "id": line["id"],
        "name": lines.name_of(record.person),
        "by": line["by"],
        "details": with_references(home.journal.key_of, record.outcome, details),
    }
