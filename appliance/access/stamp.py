"""When something happened, in a form that survives a wrong clock."""

import math
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum


class ClockSource(IntEnum):
    """What vouched for the time of day. The journal holds these numbers."""

    NONE = 0
    NTP = 1
    RTC = 2


@dataclass(frozen=True)
class Stamp:
    utc: datetime
    source: ClockSource
    boot_id: str
    monotonic: float  # comparable only within one boot

    @property
    def trusted(self) -> bool:
        return self.source is not ClockSource.NONE

    @property
    def at(self) -> int:
        """Whole seconds since 1970."""
        return math.floor(self.utc.timestamp())

    def seconds_since(self, earlier: "Stamp") -> float:
        """At least so many have passed. Across a boot, only two trusted times can show more."""
        if self.boot_id == earlier.boot_id:
            return self.monotonic - earlier.monotonic
        by_the_clock = (self.utc - earlier.utc).total_seconds()
        return max(self.monotonic, by_the_clock if self.trusted and earlier.trusted else 0)
