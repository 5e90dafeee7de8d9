"""What can wait until nobody is at the door: timing punches, and destroying templates."""

from contextlib import suppress

from appliance.access.records import Act
from appliance.errors import HandgateError
from appliance.hardware.interfaces import Clock
from appliance.store import retention
from appliance.store.drafts import drop_abandoned_drafts
from appliance.store.home import Home
from appliance.store.true_times import place_by_monotonic_time

SCRUB_SECONDS = 10.0
SWEEP_SECONDS, RETRY_SECONDS = 86_400.0, 600.0  # the first sweep waits as a retry does
SLICE = 20  # templates, so that the door loop keeps turning


class Upkeep:
    def __init__(self, home: Home, clock: Clock) -> None:
        self._home, self._clock = home, clock
        self._scrub_at, self._sweep_at = 0.0, clock.monotonic() + RETRY_SECONDS
        self._is_sweeping = False

    def turn(self) -> None:
        now = self._clock.monotonic()
        with suppress(HandgateError):  # the next visit meets the same fault, and reports it
            if self._home.timebook.has_unplaced() and (stamp := self._clock.stamp()).trusted:
                place_by_monotonic_time(self._home, stamp)
            if now >= self._sweep_at:
                self._sweep_at = now + RETRY_SECONDS
                if (stamp := self._clock.stamp()).trusted:
                    retention.advance(self._home.database, stamp.utc.date())
                    self._sweep_at, self._is_sweeping = now + SWEEP_SECONDS, True
            if self._is_sweeping:
                self._destroy_some()
            if now >= self._scrub_at:
                self._scrub_at = now + SCRUB_SECONDS
                drop_abandoned_drafts(self._home.folder)
                self._home.database.scrub()

    def _destroy_some(self) -> None:
        home, self._is_sweeping = self._home, False
        now = self._clock.stamp()
        with home.database.transaction():
            overdue = retention.overdue(home.database, home.settings.privacy, now.utc.date(), SLICE)
            for person, reason in overdue.items():
                home.people.destroy_template(person, Act("the retention limit", now, reason))
        self._is_sweeping = bool(overdue)
