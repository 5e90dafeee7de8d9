"""The operating system's clocks."""

import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from appliance.terminal.stamp import Stamp

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
SYNCHRONISED = Path("/run/systemd/timesync/synchronized")


class SystemClock:
    def __init__(self) -> None:
        # Off Linux, each run counts as a boot of its own.
        self._boot_id = BOOT_ID.read_text().strip() if BOOT_ID.exists() else str(uuid.uuid4())

    def monotonic(self) -> float:
        return time.monotonic()

    def stamp(self) -> Stamp:
        return Stamp(datetime.now(UTC), SYNCHRONISED.exists(), self._boot_id, self.monotonic())
