"""Leave for the inside button to enrol an administrator, which a new unit has.

It is held twice, in the database and in a file, and counts only while the two agree. Losing
either, or putting an older one back, can therefore never grant it.
"""

import math
import secrets
from contextlib import suppress
from pathlib import Path

from appliance.access.stamp import Stamp
from appliance.files.private import write_private
from appliance.store.database import Database

NAME = "invitation"
RECOVERY_SECONDS = 900.0


class Invitation:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._path = database, folder / NAME

    def issue(self, now: Stamp | None = None) -> None:
        """Given the time, it lapses soon after, or at the next boot."""
        boot, end = (now.boot_id, now.monotonic + RECOVERY_SECONDS) if now else ("any", math.inf)
        token = f"{secrets.token_hex(16)} {boot} {end}"
        write_private(self._path, token.encode())
        self._database.change("UPDATE terminal SET invitation = ?", token)

    def stands(self, now: Stamp) -> bool:
        if token := self._database.value("SELECT invitation FROM terminal"):
            _, boot, end = token.split()
            with suppress(OSError):
                is_in_time = boot in ("any", now.boot_id) and now.monotonic < float(end)
                return is_in_time and self._path.read_bytes() == token.encode()
        return False

    def is_that_of_a_new_unit(self) -> bool:
        return " any " in (self._database.value("SELECT invitation FROM terminal") or "")

    def use(self) -> None:
        self._database.change("UPDATE terminal SET invitation = NULL")

    def tidy(self) -> None:
        """Once `use` has been committed."""
        with suppress(OSError):
            if self._path.exists() and not self._database.value("SELECT invitation FROM terminal"):
                write_private(self._path, b"")  # synced, as an unlink would not be
                self._path.unlink()
