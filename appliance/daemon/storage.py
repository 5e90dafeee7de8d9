"""Keeps an eye on the disk, the database and the files that the next start will need."""

import math
import os
from contextlib import suppress
from threading import Thread

from appliance.errors import HandgateError
from appliance.files import models
from appliance.geometry.ailments import Ailment
from appliance.store.database import check_whole
from appliance.store.home import CONFIG, DATABASE, KEY, RIG, Home, read_key, read_rig, read_settings

LOW_DISK_BYTES = 200 << 20
LOOK_SECONDS, RECHECK_SECONDS, REREAD_SECONDS = 2.0, 60.0, 3600.0


class Storage:
    def __init__(self, home: Home) -> None:
        self._home, self._found = home, set[Ailment]()
        self._files = [home.folder / x for x in (CONFIG, KEY, RIG)] + [*models.BUNDLED.iterdir()]
        self._sound_as: object = None
        self._look_at = self._recheck_at = -math.inf
        self._checker = Thread()

    def ailments(self, now: float) -> set[Ailment]:
        if now >= self._look_at:
            self._look_at = now + LOOK_SECONDS
            self._look(now)
        return self._found

    def _look(self, now: float) -> None:
        database, disk = self._home.database, os.statvfs(self._home.folder)
        if database.is_replaced:
            database.value("PRAGMA wal_checkpoint(TRUNCATE)")  # or its log would spoil the new one
            raise HandgateError(f"{DATABASE} has been deleted or replaced: starting again")
        if database.has_met_damage and now >= self._recheck_at and not self._checker.is_alive():
            self._recheck_at = now + RECHECK_SECONDS
            database.forget_pages()
            self._checker = Thread(target=self._recheck, daemon=True)  # it may take minutes
            self._checker.start()
        signs = {
            Ailment.DAMAGED_DATABASE: database.has_met_damage,
            Ailment.UNWRITABLE: database.is_unwritable or disk.f_flag & os.ST_RDONLY,
            Ailment.DAMAGED_FILE: not self._are_files_sound(now),
            Ailment.DISK_FULL: disk.f_bavail * disk.f_frsize < LOW_DISK_BYTES,
        }
        self._found = {ailment for ailment, sign in signs.items() if sign}

    def _recheck(self) -> None:
        with suppress(HandgateError):
            check_whole(self._home.folder / DATABASE)
            self._home.database.has_met_damage = False

    def _are_files_sound(self, now: float) -> bool:
        """They are read again when one has changed, and now and then: decay changes no date."""
        try:
            state = (
                now // REREAD_SECONDS,
                [(x.st_ino, x.st_mtime_ns) for x in map(os.stat, self._files)],
            )
            if state != self._sound_as:
                read_settings(self._home.folder)
                read_rig(self._home.folder)
                read_key(self._home.folder, self._home.database)
                models.check_models()
                self._sound_as = state
        except (HandgateError, OSError):
            return False
        return True
