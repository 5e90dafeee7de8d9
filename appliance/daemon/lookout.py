"""The lamp and the camera together: for the terminal when it asks, and else for self-checks."""

from appliance.errors import HandgateError
from appliance.geometry.ailments import Ailment
from appliance.geometry.rig import Rig
from appliance.geometry.sight import Sight
from appliance.hardware.interfaces import Hardware
from appliance.hardware.vision_worker import VisionWorker
from appliance.terminal.care import Care
from appliance.terminal.light import LightControl
from appliance.terminal.messages import BoardClear, Event, Fault, Measured, Unmeasured, Watch

SETTLING_FRAMES = 12  # the most that a self-check gives the lamp


class Lookout:
    def __init__(self, rig: Rig, hardware: Hardware, vision: VisionWorker) -> None:
        self.care = Care()
        self.watching = Watch.NOTHING
        self._vision, self._lamp, self._now = vision, hardware.light, hardware.clock.monotonic
        self._light = LightControl(rig.lamp_level, rig.board_level)
        self._checks_itself = rig.empty_board is not None
        self._frames = 0

    @property
    def ailment(self) -> Ailment | None:
        """A camera that has failed is in doubt until a self-check has had a frame from it."""
        is_down = self._vision.fault and (self._checks_itself or not self._vision.ready)
        return Ailment.NO_CAMERA if is_down else self.care.ailment

    def watch(self, watch: Watch) -> None:
        if watch is Watch.HAND and not self._vision.ready:
            raise HandgateError("the camera is not ready")
        if self.watching in (Watch.BOARD, Watch.HAND):
            self.care.visited(self._now())
        self.watching, self._frames = watch, 0
        self._lamp.set_level(0 if watch is Watch.NOTHING else self._light.level)
        self._vision.watch(watch, self._now())

    def poll(self) -> Event | None:
        is_free = self.watching is Watch.NOTHING and self._vision.ready
        if self._checks_itself and is_free and self._now() >= self.care.due:
            self.watch(Watch.INSPECTION)
        match self._vision.poll(self._now()):
            case Fault() as fault:
                if self.watching is Watch.INSPECTION:
                    self.care.missed(self._now())
                    self.watch(Watch.NOTHING)
                return fault
            case Sight() as sight:
                return self._event_of(sight)
        return None

    def _event_of(self, sight: Sight) -> Event | None:
        self._frames += 1
        if changed := self._light.adjust(sight.board_level, sight.time, self._now()):
            self._lamp.set_level(self._light.level)
            self._vision.light_changed(self._now())
        if self.watching is Watch.INSPECTION:
            is_settled = not changed and self._light.lit(sight.time)
            if is_settled or self._frames >= SETTLING_FRAMES:
                # In the wrong light, the dots and the dirt cannot be judged.
                self.care.saw(self._light.ailment(sight.board_level) or sight.ailment, self._now())
                self.watch(Watch.NOTHING)
            return None
        if sight.snapshots:
            return Measured(sight.snapshots)
        if sight.reason:
            return Unmeasured(sight.reason)
        return None if sight.occupied else BoardClear()
