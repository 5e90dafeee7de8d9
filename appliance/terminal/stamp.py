"""When something happened, in a form that survives a wrong clock."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Stamp:
    utc: datetime
    trusted: bool  # whether the clock had been set from a reliable source
    boot_id: str
    monotonic: float  # comparable only within one boot
