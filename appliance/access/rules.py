"""Whether someone who has proved who they are may come in now."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from enum import StrEnum
from typing import Protocol
from zoneinfo import ZoneInfo

from appliance.access.person import Level, Person
from appliance.access.schedules import Schedule
from appliance.access.settings import Settings
from appliance.access.stamp import Stamp


class Refusal(StrEnum):
    TAMPER = "the case has been opened"
    LOCKDOWN = "lockdown"
    DISABLED = "disabled"
    NO_CLOCK = "the clock is not set"
    EARLY = "not valid yet"
    EXPIRED = "no longer valid"
    OUT_OF_HOURS = "not at this time"
    OTHER_DOORS = "not at this door"


class Calendar(Protocol):
    def schedule(self, name: str) -> Schedule | None: ...

    def unlock_schedules(self) -> list[Schedule]: ...

    def is_holiday(self, day: date) -> bool: ...


class Rules:
    def __init__(
        self, settings: Settings, calendar: Calendar, is_their_door: Callable[[Person], bool]
    ) -> None:
        self._is_their_door = is_their_door
        self._calendar, self._zone = calendar, ZoneInfo(settings.timezone)
        self._believes_any_clock = settings.door.untrusted_clock == "believe"

    def refusal(self, person: Person, now: Stamp, suspension: Refusal | None) -> Refusal | None:
        is_exempt = suspension is Refusal.LOCKDOWN and person.level is Level.ADMINISTRATOR
        if refusal := (None if is_exempt else suspension) or self.invalidity(person, now):
            return refusal
        if not self._is_their_door(person):
            return Refusal.OTHER_DOORS
        if person.schedule is None:
            return None
        if (local := self._local(now)) is None:
            return Refusal.NO_CLOCK
        schedule = self._calendar.schedule(person.schedule)
        is_in_hours = schedule and schedule.covers(local, self._calendar.is_holiday)
        return None if is_in_hours else Refusal.OUT_OF_HOURS

    def invalidity(self, person: Person, now: Stamp) -> Refusal | None:
        return self.untimeliness(person, now) if person.enabled else Refusal.DISABLED

    def untimeliness(self, person: Person, now: Stamp) -> Refusal | None:
        if not (person.valid_from or person.valid_until):
            return None
        if (local := self._local(now)) is None:
            return Refusal.NO_CLOCK
        if local.date() < (person.valid_from or date.min):
            return Refusal.EARLY
        return Refusal.EXPIRED if local.date() > (person.valid_until or date.max) else None

    def bars_for_its_clock(self, people: Iterable[Person], now: Stamp) -> bool:
        is_timed = (each.schedule or each.valid_from or each.valid_until for each in people)
        return self._local(now) is None and any(is_timed)

    def is_unlock_time(self, now: Stamp) -> bool:
        """Never by a clock that nothing vouches for, whatever the settings say."""
        local, calendar = now.utc.astimezone(self._zone), self._calendar
        schedules = calendar.unlock_schedules() if now.trusted else []
        return any(each.covers(local, calendar.is_holiday) for each in schedules)

    def _local(self, now: Stamp) -> datetime | None:
        return now.utc.astimezone(self._zone) if now.trusted or self._believes_any_clock else None
