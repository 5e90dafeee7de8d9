"""When the door is unlocked, and which of its alarms are raised."""

import math

from appliance.access.alarms import Alarm, Switch
from appliance.access.settings import DoorSettings

LATE_SECONDS = 1.0  # a door that was already moving as it locked has not been forced
BELL_SECONDS = 1.0
STUCK_SECONDS = 60.0  # for which an exit switch may stay on, or keep asking
PAUSE_SECONDS = 2.0  # past an unlock, after which the next request starts afresh
_RAISED_BY = {
    Switch.TAMPER: Alarm.TAMPER,
    Switch.LOCKDOWN: Alarm.LOCKDOWN_SWITCH,
    Switch.AUX: Alarm.AUX_INPUT,
}


class Door:
    def __init__(self, settings: DoorSettings) -> None:
        self.switches: set[Switch] = set()  # those that are on
        self.stands_unlocked = False  # for an unlock period
        self._settings = settings
        self._locks_at = self._may_open_until = self._held_at = -math.inf
        self._exit_on_at = self._exit_told_at = self._asking_since = -math.inf
        self._is_forced = False
        self._raised_until: dict[Alarm, float] = {}

    def unlock(self, now: float) -> None:
        self._locks_at = now + self._settings.unlock_seconds
        self._expect_someone(now)

    def lock(self, now: float) -> None:
        """At once, whatever had unlocked it."""
        self.end_period(now)
        self._locks_at = min(self._locks_at, now)
        self._may_open_until = min(self._may_open_until, now + LATE_SECONDS)

    def end_period(self, now: float) -> None:
        if self.stands_unlocked:
            self.stands_unlocked = False
            self._may_open_until = max(self._may_open_until, now + LATE_SECONDS)
            self._held_at = now + self._settings.held_open_seconds

    def sense(self, switch: Switch, on: bool, now: float, is_as_found: bool = False) -> bool:
        """Whether someone has newly asked to leave. A switch that was found on asks nothing."""
        if on == (switch in self.switches):
            return False
        self.switches ^= {switch}
        if switch is Switch.CONTACT and on:
            self._opened(now, is_expected=is_as_found or now < self._may_open_until)
        elif switch is Switch.CONTACT:
            self._closed(now)
        elif switch is Switch.EXIT and on:
            if not self._is_still_asking(now):
                self._asking_since = now
            self._exit_on_at = now
            return not (is_as_found or self._is_exit_stuck(now)) and self._let_out(now)
        elif switch in _RAISED_BY and on:
            self.raise_alarm(_RAISED_BY[switch], now)
        return False

    def raise_alarm(self, alarm: Alarm, now: float) -> None:
        """For a while at least, so that a contact that chatters makes one alarm."""
        bells = {Alarm.BELL: BELL_SECONDS, Alarm.SHIFT_BELL: self._settings.shift_bell_seconds}
        self._raised_until[alarm] = now + bells.get(alarm, self._settings.alarm_seconds)

    def pulse_left(self, now: float) -> float:
        return max(self._locks_at - now, 0.0)

    def alarms(self, now: float) -> set[Alarm]:
        alarms = {alarm for alarm, until in self._raised_until.items() if now < until}
        alarms |= {alarm for switch, alarm in _RAISED_BY.items() if switch in self.switches}
        if self._is_forced:
            alarms.add(Alarm.FORCED)
        if Switch.CONTACT in self.switches and now >= self._held_at and not self.stands_unlocked:
            alarms.add(Alarm.HELD_OPEN)
        if self._is_exit_stuck(now):
            alarms.add(Alarm.EXIT_STUCK)
        return alarms

    def _let_out(self, now: float) -> bool:
        if self._settings.exit_unlocks:
            self.unlock(now)
        self._expect_someone(now)
        if is_new := now >= self._exit_told_at + LATE_SECONDS:  # or else it chatters
            self._exit_told_at = now
        return is_new

    def _is_exit_stuck(self, now: float) -> bool:
        """One that keeps closing would hold the door unlocked for as long as it did."""
        is_held = Switch.EXIT in self.switches and now >= self._exit_on_at + STUCK_SECONDS
        has_kept_asking = self._exit_on_at >= self._asking_since + STUCK_SECONDS
        return is_held or (has_kept_asking and self._is_still_asking(now))

    def _is_still_asking(self, now: float) -> bool:
        return now < self._exit_on_at + self._settings.unlock_seconds + PAUSE_SECONDS

    def _expect_someone(self, now: float) -> None:
        self._may_open_until = now + self._settings.unlock_seconds + LATE_SECONDS

    def _opened(self, now: float, is_expected: bool) -> None:
        self._held_at = now + self._settings.held_open_seconds
        is_leaving = Switch.EXIT in self.switches and not self._is_exit_stuck(now)
        is_allowed = is_expected or is_leaving or self.stands_unlocked
        if not self._is_exit_stuck(now):  # a crowd is leaving
            self._asking_since = now
        if self._settings.forced_alarm and not is_allowed:
            self._is_forced = True
            self.raise_alarm(Alarm.FORCED, now)

    def _closed(self, now: float) -> None:
        self._is_forced = False
        if self._settings.relock_on_close:
            self._locks_at = min(self._locks_at, now)
            self._may_open_until = min(self._may_open_until, now + LATE_SECONDS)
