"""The operating system's clocks, and whether anything vouches for the time of day."""

import ctypes
import time
from datetime import UTC, datetime
from pathlib import Path

from appliance.access.stamp import ClockSource, Stamp

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
RTC = Path("/sys/class/rtc/rtc0/since_epoch")
WRITTEN = datetime(2027, 1, 1, tzinfo=UTC)  # no true time is earlier than this code
RTC_SLACK_SECONDS = 120.0
COAST_SECONDS = 7 * 86_400.0  # without the network; a crystal is then some seconds out
STEP_SECONDS = 2.0
# From the last trusted event. An NTP server, or whoever sets a clock, can be out by years.
MOST_BACK_SECONDS, MOST_OFF_SECONDS = 600.0, 180 * 86_400.0
_UNSYNCHRONISED = 5  # TIME_ERROR


class SystemClock:
    def __init__(self, last_trusted: datetime | None = None) -> None:
        self.last_trusted = last_trusted
        self._boot_id = BOOT_ID.read_text().strip()
        self._synchronised: tuple[float, float] | None = None  # both clocks, when it last was

    def monotonic(self) -> float:
        return time.monotonic()

    def stamp(self) -> Stamp:
        utc = datetime.fromtimestamp(time.time(), UTC)
        source = ClockSource.NONE if self.has_jumped() else self._source(utc)
        return Stamp(utc, source, self._boot_id, self.monotonic())

    def stamp_after(self, last_trusted: datetime | None) -> Stamp:
        self.last_trusted = last_trusted
        return self.stamp()

    def has_jumped(self) -> bool:
        if self.last_trusted is None:
            return False
        passed = time.time() - self.last_trusted.timestamp()
        return not -MOST_BACK_SECONDS < passed < MOST_OFF_SECONDS + self.monotonic()

    def follows_network(self) -> bool:
        """Ask now and then: the kernel forgets within hours, and the clock is good for days."""
        wall, now = time.time(), self.monotonic()
        if kernel_is_synchronised():
            self._synchronised = wall, now
        if self._synchronised is None:
            return False
        passed, coasted = wall - self._synchronised[0], now - self._synchronised[1]
        return coasted < COAST_SECONDS and abs(passed - coasted) < STEP_SECONDS

    def _source(self, utc: datetime) -> ClockSource:
        if self.follows_network():
            return ClockSource.NTP
        try:
            kept = int(RTC.read_text())
        except (OSError, ValueError):  # there is none, or it knows that it has stopped
            return ClockSource.NONE
        # One with no battery starts again from 1970, and the system from its last saved time.
        agrees = abs(kept - utc.timestamp()) < RTC_SLACK_SECONDS
        return ClockSource.RTC if agrees and utc >= WRITTEN else ClockSource.NONE


def kernel_is_synchronised() -> bool:
    """Whichever NTP client runs, it tells the kernel. An empty request changes nothing."""
    return _adjtimex(ctypes.create_string_buffer(256)) not in (-1, _UNSYNCHRONISED)


_adjtimex = ctypes.CDLL(None).adjtimex
