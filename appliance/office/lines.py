"""Events as users see them: in local time, and with IDs."""

from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from appliance.access.records import Details
from appliance.store.home import Home
from appliance.store.journal import Entry


class Lines:
    def __init__(self, home: Home) -> None:
        self.zone, self.id_of = ZoneInfo(home.settings.timezone), lru_cache(None)(home.people.id_of)
        self._door, self._people = home.doors.own(), home.people

    def name_of(self, person: str | None) -> str | None:
        """None for nobody, and for whoever has been forgotten."""
        return self._people.name_of(person) if person and self.id_of(person) else None

    def details_of(self, entry: Entry, with_resemblance: bool = False) -> Details:
        """Whom a hand resembles is a secret: it would open the door under that ID."""
        details = dict(entry.record.details)
        if (other := details.pop("resembles", None)) and with_resemblance:
            details["resembles"] = self.id_of(str(other))
        if "at" in details:
            at = datetime.fromisoformat(str(details["at"])).astimezone(self.zone)
            details["at"] = at.isoformat()
        return details

    def of(self, entry: Entry, with_resemblance: bool = False) -> Details:
        record, details = entry.record, self.details_of(entry, with_resemblance)
        is_a_uuid = record.by and " " not in record.by
        line: Details = {
            "sequence": entry.sequence,
            "time": entry.stamp.utc.astimezone(self.zone).isoformat(timespec="seconds"),
            "clock_trusted": entry.stamp.trusted,
            "clock": entry.stamp.source.name.lower(),
            "outcome": record.outcome,
            "id": self.id_of(record.person),
            "by": self.id_of(record.by) if is_a_uuid else record.by,
        }
        return line | {"door": entry.door or self._door, "key": entry.key} | details
