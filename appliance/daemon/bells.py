"""When the shift bell rings."""

from contextlib import suppress

from appliance.errors import HandgateError
from appliance.hardware.interfaces import Clock
from appliance.store.home import Home

LOOK_SECONDS = 0.5
LATE_SECONDS = 10  # after which a bell would mislead, as when the terminal has just started


class Bells:
    def __init__(self, home: Home, clock: Clock) -> None:
        self._calendar, self._workdays, self._clock = home.calendar, home.timebook.workdays, clock
        self._look_at, self._minute = 0.0, 0

    def is_due(self) -> bool:
        """Once for each time on the wall, and never by a clock that nothing vouches for."""
        if self._clock.monotonic() < self._look_at:
            return False
        now = self._clock.stamp()
        before, self._minute = self._minute, now.at // 60
        self._look_at = now.monotonic + LOOK_SECONDS
        if self._minute == before or now.at % 60 > LATE_SECONDS or not now.trusted:
            return False
        local, is_holiday = self._workdays.local(now.at), self._calendar.is_holiday
        with suppress(HandgateError):  # the next visit meets the same fault, and reports it
            schedules = [] if local.fold else self._calendar.bell_schedules()
            return any(each.starts_or_ends(local, is_holiday) for each in schedules)
        return False
