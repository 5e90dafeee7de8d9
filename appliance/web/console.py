"""What all of the console's requests share."""

from pathlib import Path
from threading import Lock, Timer

from appliance.access.stamp import Stamp
from appliance.daemon.control import Request, Status, ask
from appliance.daemon.views import View
from appliance.hardware.clock import SystemClock
from appliance.store.home import open_journal
from appliance.web.guesses import Guesses
from appliance.web.jobs import Jobs
from appliance.web.sessions import Sessions

RECALL_SECONDS = 1.0
VIEW_SECONDS = 0.1  # for which viewers share one answer, so that more cost the door loop no more


class Console:
    def __init__(
        self, folder: Path, uses_tls: bool = False, clock: SystemClock | None = None
    ) -> None:
        self._clock = clock = clock or SystemClock()
        for model in (Request, Status):  # now, or the first requests' threads would race to
            model.model_rebuild()
        self.folder, self.uses_tls = folder, uses_tls
        self._recall_the_time()
        self.sessions, self.guesses = Sessions(clock.monotonic), Guesses(clock.monotonic)
        self.jobs = Jobs(folder)
        self._view: View | None = None
        self._viewing = Lock()

    def now(self) -> Stamp:
        if self._clock.monotonic() >= self._recall_at:
            self._recall_the_time()
        return self._clock.stamp()

    def clock_has_jumped(self) -> bool:
        self._recall_the_time()
        return self._clock.has_jumped()

    def ask(self, request: Request | None = None) -> Status:
        status = ask(self.folder, request)
        if request:
            self._drop_the_view()
        return status

    def view(self) -> View:
        with self._viewing:
            if not (view := self._view):
                self._view = view = ask(self.folder, Request(asks="view")).view
                Timer(VIEW_SECONDS, self._drop_the_view).start()  # with its picture
        assert view
        return view

    def _recall_the_time(self) -> None:
        self._recall_at = self._clock.monotonic() + RECALL_SECONDS
        with open_journal(self.folder) as journal:
            self._clock.last_trusted = journal.last_trusted_time()

    def _drop_the_view(self) -> None:
        self._view = None
