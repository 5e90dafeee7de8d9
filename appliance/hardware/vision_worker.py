"""The camera and vision, in a process that can hang or die without holding up the door."""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection

import cv2

from appliance.files.models import read_reader
from appliance.hardware.interfaces import Camera
from appliance.terminal.messages import Fault, Watch
from appliance.vision.rig import Rig
from appliance.vision.tracker import Sight, Tracker

START_SECONDS = 300.0  # the first start compiles the kernels
SILENCE_SECONDS = 5.0
RESTART_SECONDS = (0.5, 60.0)  # the first wait, and the longest
_ACKNOWLEDGED = "ready for a request"


@dataclass(frozen=True)
class _Request:
    number: int = 0  # answers carry it, so that none outlives the question
    watch: Watch = Watch.NOTHING
    after: float = 0.0


class VisionWorker:
    def __init__(self, rig: Rig, open_camera: Callable[[], Camera], now: float) -> None:
        self._arguments = (rig, open_camera)
        self._request = _Request()
        self._restart_wait = RESTART_SECONDS[0]
        self._start(now)

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def watch(self, watch: Watch, now: float) -> None:
        self._ask(_Request(self._request.number + 1, watch, now), now)

    def light_changed(self, now: float) -> None:
        self._ask(replace(self._request, after=now), now)

    def wait(self, seconds: float) -> None:
        """Until there is something to poll, or for this long."""
        multiprocessing.connection.wait([] if self._pipe.closed else [self._pipe], seconds)

    def poll(self, now: float) -> Sight | Fault | None:
        """Never blocks. After a fault, a new process is started in due course."""
        if self._pipe.closed:
            if now >= self._deadline:
                self._start(now)
            return None
        try:
            if self._pipe.poll():
                return self._receive(now)
        except (EOFError, OSError):
            return self._fail("the vision process ended", now)
        if self._owes_a_message and now > self._deadline:
            return self._fail("the camera stopped answering", now)
        return None

    def close(self) -> None:
        self.ready = False
        self._process.kill()  # not joined: a process stuck in a driver may never end
        self._pipe.close()

    def _start(self, now: float) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end, *self._arguments), daemon=True)
        self._process.start()
        far_end.close()
        self.ready = False
        self._sent, self._acknowledged = _Request(), False  # its first word says that it is ready
        self._deadline = now + START_SECONDS

    @property
    def _owes_a_message(self) -> bool:
        return not self._acknowledged or self._sent.watch is not Watch.NOTHING

    def _ask(self, request: _Request, now: float) -> None:
        """One request is in the pipe at most, so sending cannot block on a hung process."""
        self._request = request
        if self.ready and self._acknowledged and request != self._sent:
            if not self._owes_a_message:
                self._deadline = now + SILENCE_SECONDS
            self._sent, self._acknowledged = request, False
            with suppress(OSError):  # the next poll finds the process gone
                self._pipe.send(request)

    def _receive(self, now: float) -> Sight | Fault | None:
        self._deadline = now + SILENCE_SECONDS
        match self._pipe.recv():
            case Fault(cause):
                return self._fail(cause, now)
            case (number, Sight() as sight):
                self._restart_wait = RESTART_SECONDS[0]
                return sight if number == self._request.number else None
            case _:
                self.ready = self._acknowledged = True
                self._ask(self._request, now)
                return None

    def _fail(self, cause: str, now: float) -> Fault:
        self.close()
        self._deadline = now + self._restart_wait
        self._restart_wait = min(2 * self._restart_wait, RESTART_SECONDS[1])
        return Fault(cause)


def _work(pipe: Connection, rig: Rig, open_camera: Callable[[], Camera]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the daemon's to handle
    cv2.setNumThreads(1)
    try:
        reader = read_reader(rig)
        reader.warm_up()
        _answer(pipe, open_camera(), Tracker(reader))
    except Exception as error:
        with suppress(OSError):  # the daemon has gone
            pipe.send(Fault(f"vision failed: {error}"))


def _answer(pipe: Connection, camera: Camera, tracker: Tracker) -> None:
    pipe.send(_ACKNOWLEDGED)
    request = _Request()
    while True:
        while request.watch is Watch.NOTHING or pipe.poll():
            previous, request = request, pipe.recv()
            pipe.send(_ACKNOWLEDGED)
            if request.number != previous.number:
                tracker.forget_hand()
        frame = camera.capture(request.after)
        pipe.send((request.number, tracker.update(frame, request.watch is Watch.HAND)))
