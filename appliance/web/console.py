"""What all of the console's requests share."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from threading import Lock

from appliance.access.stamp import Stamp
from appliance.daemon.control import Request, Status, ask
from appliance.daemon.views import View
from appliance.hardware.clock import SystemClock
from appliance.store.home import open_journal
from appliance.web.guesses import Guesses
from appliance.web.jobs import Jobs
from appliance.web.sessions import Sessions

VIEW_SECONDS = 0.1  # for which viewers share one answer, so that more cost the door loop no more


class Console:
    def __init__(
        self, folder: Path, uses_tls: bool = False, clock: SystemClock | None = None
    ) -> None:
        with open_journal(folder) as journal:
            clock = clock or SystemClock(journal.last_trusted_time())
        self.folder, self.uses_tls = folder, uses_tls
        self.now: Callable[[], Stamp] = clock.stamp
        self.sessions, self.guesses = Sessions(clock.monotonic), Guesses(clock.monotonic)
        self.jobs = Jobs(folder)
        self._view: View | None = None
        self._viewed_at, self._viewing = -math.inf, Lock()

    def ask(self, request: Request | None = None) -> Status:
        status = ask(self.folder, request)
        if request:
            self._viewed_at = -math.inf
        return status

    def view(self) -> View:
        with self._viewing:
            if time.monotonic() > self._viewed_at + VIEW_SECONDS:
                self._view = ask(self.folder, Request(asks="view")).view
                self._viewed_at = time.monotonic()
            assert self._view
            return self._view
