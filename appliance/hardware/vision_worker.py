"""The camera and vision, in a process that can hang or die without holding up the door."""

import math
import select
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from appliance.geometry.rig import Rig
from appliance.geometry.sight import Glimpse, Sight
from appliance.hardware.interfaces import Camera
from appliance.hardware.vision_launch import Launch, launch
from appliance.hardware.vision_protocol import LOADED, Request
from appliance.terminal.messages import CameraFault, Fault, Watch

START_SECONDS = 1200.0  # without their cache, the kernels are compiled: minutes, on a Pi
OPEN_SECONDS = 120.0  # for the camera
SILENCE_SECONDS = 5.0
RESTART_SECONDS = (0.5, 60.0)  # the first wait, and the longest


class VisionWorker:
    def __init__(
        self, rig: Rig, open_camera: Callable[[Rig], Camera], launched: Launch, now: float
    ) -> None:
        self._arguments = (rig, open_camera)
        self._request = Request()
        self.worst_lag = 0.0  # seconds, from a frame's exposure to its sight
        self.fault: str | None = None  # the last, until a frame comes again
        self._restart_wait = RESTART_SECONDS[0]
        self._start(launched, now)

    @property
    def pid(self) -> int:
        assert self._process.pid
        return self._process.pid

    @property
    def is_busy(self) -> bool:
        """Whether it has something to say, or is about to."""
        is_starting = not self.ready and self._deadline < math.inf
        return is_starting or self._request.watch is Watch.HAND or self.wait(0)

    def watch(self, watch: Watch, now: float) -> None:
        self._ask(
            replace(self._request, number=self._request.number + 1, watch=watch, after=now), now
        )

    def set_viewed(self, is_viewed: bool, now: float) -> None:
        self._ask(replace(self._request, is_viewed=is_viewed), now)

    def give_up_the_camera(self) -> None:
        self.close()
        self._deadline, self.fault = math.inf, None

    def take_the_camera(self, rig: Rig, now: float) -> None:
        self._arguments, self._deadline = (rig, self._arguments[1]), now

    def light_changed(self, now: float) -> None:
        self._ask(replace(self._request, after=now), now)

    def wait(self, seconds: float, others: Sequence[int] = ()) -> bool:
        """Until there is something to poll, or another descriptor to read, or for this long."""
        own = [] if self._pipe.closed else [self._pipe.fileno()]
        return bool(select.select([*own, *others], [], [], seconds)[0])

    def poll(self, now: float) -> Sight | Glimpse | Fault | None:
        """Never blocks. After a fault, a new process is started in due course."""
        if self._pipe.closed:
            if now >= self._deadline:
                self._start(launch(), now)
            return None
        try:
            if self.wait(0):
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

    def _start(self, launched: Launch, now: float) -> None:
        self._process, self._pipe = launched
        with suppress(OSError):  # the next poll finds the process gone
            self._pipe.send(self._arguments)
        self.ready = False
        self._sent, self._acknowledged = Request(), False  # the first one says that it is ready
        self._deadline = now + START_SECONDS

    @property
    def _owes_a_message(self) -> bool:
        return not self._acknowledged or self._sent.watch is not Watch.NOTHING

    def _ask(self, request: Request, now: float) -> None:
        """One request is in the pipe at most, so sending cannot block on a hung process."""
        self._request = request
        if self.ready and self._acknowledged and request != self._sent:
            if not self._owes_a_message:
                self._deadline = now + SILENCE_SECONDS
            self._sent, self._acknowledged = request, False
            with suppress(OSError):  # the next poll finds the process gone
                self._pipe.send(request)

    def _receive(self, now: float) -> Sight | Glimpse | Fault | None:
        self._deadline = now + SILENCE_SECONDS
        match self._pipe.recv():
            case Fault(cause):
                return self._fail(cause, now)
            case (number, Sight() as sight):
                self._restart_wait, self.fault = RESTART_SECONDS[0], None
                self.worst_lag = max(self.worst_lag, now - sight.time)
                return sight if number == self._request.number else None
            case Glimpse() as glimpse:
                return glimpse
            case word if word == LOADED:
                self._deadline = now + OPEN_SECONDS
                return None
            case _:
                self.ready = self._acknowledged = True
                self._ask(self._request, now)
                return None

    def _fail(self, cause: str, now: float) -> Fault:
        self.close()
        self.fault = cause
        self._deadline = now + self._restart_wait
        self._restart_wait = min(2 * self._restart_wait, RESTART_SECONDS[1])
        return CameraFault(cause)
