"""The site's schedules and holidays."""

from datetime import date
from functools import lru_cache

from appliance.access.person import check_name
from appliance.access.records import Act, Details, Outcome
from appliance.access.schedules import Schedule, read_hours
from appliance.errors import HandgateError
from appliance.store.database import Database
from appliance.store.journal import Journal

RESERVED = ("", "none", "always")  # each means that a person has no schedule

_spans = lru_cache(64)(read_hours)


class Calendar:
    def __init__(self, database: Database, journal: Journal) -> None:
        self._database, self._journal = database, journal

    def schedules(self) -> list[Schedule]:
        return self._schedules("1")

    def schedule(self, name: str) -> Schedule | None:
        return next(iter(self._schedules("name = ?", name)), None)

    def unlock_schedules(self) -> list[Schedule]:
        return self._schedules("unlocks")

    def bell_schedules(self) -> list[Schedule]:
        return self._schedules("rings")

    def set_schedule(self, schedule: Schedule, act: Act) -> None:
        check_name(schedule.name)
        if schedule.name.lower() in RESERVED:
            raise HandgateError(f"a schedule cannot be named {schedule.name!r}")
        what: Details = {
            "schedule": schedule.name,
            "hours": schedule.hours,
            "unlocks": schedule.unlocks,
            "rings": schedule.rings,
        }
        with self._database.transaction():
            self._database.change(
                "INSERT INTO schedules VALUES (?1, ?2, ?3, ?4)"
                " ON CONFLICT DO UPDATE SET hours = ?2, unlocks = ?3, rings = ?4",
                *what.values(),
            )
            self._journal.note(act, Outcome.SCHEDULE, None, **what)

    def remove_schedule(self, name: str, act: Act) -> None:
        with self._database.transaction():
            query = "SELECT count(*) FROM people WHERE schedule = ? COLLATE NOCASE"
            if users := self._database.value(query, name):
                raise HandgateError(
                    f"people have the schedule {name} ({users:,}): give them another first"
                )
            if not self._database.change("DELETE FROM schedules WHERE name = ?", name):
                raise HandgateError(f"no schedule is named {name!r}")
            self._journal.note(act, Outcome.SCHEDULE, schedule=name, hours=None)

    def holidays(self) -> dict[date, str]:
        rows = self._database.rows("SELECT day, name FROM holidays ORDER BY day")
        return {date.fromisoformat(day): name for day, name in rows}

    def is_holiday(self, day: date) -> bool:
        return bool(self._database.value("SELECT 1 FROM holidays WHERE day = ?", str(day)))

    def set_holiday(self, day: date, name: str | None, act: Act) -> None:
        """With no name, not even an empty one, it is an ordinary day again."""
        with self._database.transaction():
            if name is not None:
                check_name(name)
                self._database.change("REPLACE INTO holidays VALUES (?, ?)", str(day), name)
            elif not self._database.change("DELETE FROM holidays WHERE day = ?", str(day)):
                raise HandgateError(f"{day} is not a holiday")
            self._journal.note(act, Outcome.HOLIDAY, day=str(day), is_holiday=name is not None)

    def _schedules(self, condition: str, *values: object) -> list[Schedule]:
        query = f"SELECT name, hours, unlocks, rings FROM schedules WHERE {condition} ORDER BY name"
        rows = self._database.rows(query, *values)
        return [Schedule(name, _spans(hours), *map(bool, uses)) for name, hours, *uses in rows]
