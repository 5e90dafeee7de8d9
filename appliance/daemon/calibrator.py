"""A calibration, in a process of its own, while the door loop goes on guarding the door."""

from contextlib import suppress
from functools import partial

from appliance.calibration.protocol import Arrange, Job, Lamp
from appliance.calibration.sheet import Sheet
from appliance.daemon.views import CalibrationState
from appliance.errors import HandgateError
from appliance.geometry.rig import Rig
from appliance.geometry.sight import Glimpse
from appliance.hardware.interfaces import Hardware
from appliance.hardware.vision_launch import launch
from appliance.terminal.messages import Fault

PATIENCE_SECONDS = 900.0  # for a step; after that, hands are taken again


class Calibrator:
    def __init__(self, hardware: Hardware, old: Rig, sheet: Sheet) -> None:
        self.state = CalibrationState()
        self.glimpse: Glimpse | None = None
        self.rig: Rig | None = None
        self._hardware, self._now = hardware, hardware.clock.monotonic
        self._moved_at = self._now()
        self._process, self._pipe = launch(module="appliance.calibration.process")
        open_camera = partial(hardware.open_camera, old.model_copy(update={"exposure": None}))
        self._send(Job(sheet, hardware.setting, open_camera))

    @property
    def has_the_camera(self) -> bool:
        return not self._pipe.closed

    @property
    def descriptors(self) -> list[int]:
        return [self._pipe.fileno()] if self.has_the_camera else []

    @property
    def is_abandoned(self) -> bool:
        return self._now() > self._moved_at + PATIENCE_SECONDS

    def proceed(self, turn: int) -> None:
        if (self.state.phase, self.state.turn) != ("waiting", turn):
            raise HandgateError("that step has been taken already")
        self.state.phase, self._moved_at = "working", self._now()
        self._send(None)

    def poll(self) -> None:
        try:
            while self.has_the_camera and self._pipe.poll():
                self._take(self._pipe.recv())
        except (EOFError, OSError):
            self._take(Fault("its process ended"))

    def close(self) -> None:
        self.glimpse = None
        self._process.kill()
        self._pipe.close()

    def _take(self, message: object) -> None:
        state = self.state
        match message:
            case Lamp(level):
                self._hardware.light.set_level(level)
                self._send(None)
            case Arrange():
                state.retries = state.retries + 1 if message.number == state.step else 0
                state.instruction, state.step, state.steps = message
                state.phase, state.turn = "waiting", state.turn + 1
            case Glimpse():
                self.glimpse = message
            case str():
                state.news.append(message)
            case Rig():
                self.rig, state.phase = message, "done"
                if fault := self._hardware.rig_fault(message):
                    state.news.append(f"With this result, no hand would be taken: {fault}.")
                self.close()
            case Fault(cause):
                state.phase, state.instruction = "failed", cause
                self.close()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # the next poll finds the process gone
            self._pipe.send(message)
