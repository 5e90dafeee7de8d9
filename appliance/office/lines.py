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

    def of(self, entry: Entry) -> Details:
        record, details = entry.record, entry.record.details
        if "resembles" in details:
            details = details | {"resembles": self.id_of(str(details["resembles"]))}
        if "at" in details:
            at = datetime.fromisoformat(str(details["at"])).astimezone(self.zone)
            details = details | {"at": at.isoformat()}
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
