"""The lamp and the camera together: for the terminal when it asks, and else for self-checks."""

import math
from collections.abc import Callable
from contextlib import suppress

from appliance.errors import HandgateError
from appliance.geometry.ailments import Ailment
from appliance.geometry.rig import Rig
from appliance.geometry.sight import Glimpse, Sight
from appliance.hardware.interfaces import Hardware
from appliance.hardware.vision_launch import Launch
from appliance.hardware.vision_worker import VisionWorker
from appliance.terminal.care import Care
from appliance.terminal.light import LightControl
from appliance.terminal.messages import BoardClear, Event, Fault, Measured, Unmeasured, Watch

SETTLING_FRAMES = 12  # the most that a self-check gives the lamp
VIEWER_SECONDS = 3.0  # for which someone counts as viewing, after they last asked
FRESH_SECONDS, AXES_SECONDS = 1.0, 1.0  # for which a glimpse is live, and its axes are left up
STAND_IN = Rig(mm_per_pixel=0.25)  # for one that cannot be read; it only opens the camera
REREAD_SECONDS = 2.0


class Lookout:
    def __init__(self, read_rig: Callable[[], Rig], hardware: Hardware, launched: Launch) -> None:
        self.watching, self._read_rig, self._reread_at = Watch.NOTHING, read_rig, -math.inf
        self._hardware, self._lamp, self._now = hardware, hardware.light, hardware.clock.monotonic
        self._frames, self._is_lent, self._was_lent = 0, False, False
        self._glimpse: Glimpse | None = None
        self.decided_at = self._viewed_at = -math.inf
        try:
            self._adopt(read_rig())
        except HandgateError as error:
            self._adopt(STAND_IN)
            self.rig_fault: str | None = str(error)
        self.vision = VisionWorker(self.rig, hardware.open_camera, launched, self._now())

    @property
    def bar(self) -> Ailment | None:
        """Why no hand may be taken at all."""
        if self._is_lent:
            return Ailment.CALIBRATING
        return Ailment.UNCALIBRATED if self.rig_fault else None

    @property
    def ailment(self) -> Ailment | None:
        """A camera that has failed is in doubt until a self-check has had a frame from it."""
        # Until the camera is back, nobody should be asked for a hand.
        if self._was_lent and not (self.vision.ready or self.vision.fault):
            return Ailment.CALIBRATING
        is_down = self.vision.fault and (self._checks_itself or not self.vision.ready)
        return Ailment.NO_CAMERA if is_down else self.care.ailment

    @property
    def glimpse(self) -> Glimpse | None:
        """What the camera sees now, if anyone is viewing and it is on."""
        return self._glimpse if self.watching is not Watch.NOTHING else None

    def note_viewer(self) -> None:
        self._viewed_at = self._now()

    def lend(self) -> None:
        """The camera and the lamp, to a calibration."""
        self.watch(Watch.NOTHING)
        self.vision.give_up_the_camera()
        self._is_lent = self._was_lent = True

    def take_back(self) -> None:
        if self._is_lent:
            self._is_lent = False
            self._lamp.set_level(0)
            self.care.visited(self._now())  # the target may still be on the board
            self.vision.take_the_camera(self.rig, self._now())

    def use(self, rig: Rig) -> None:
        self.lend()
        self._adopt(rig)
        self.take_back()

    def watch(self, watch: Watch) -> None:
        if watch is Watch.HAND and (self.bar or not self.vision.ready):
            raise HandgateError(self.bar or "the camera is not ready")
        if self.bar:
            return
        if self.watching in (Watch.BOARD, Watch.HAND):
            self.care.visited(self._now())
        self.watching, self._frames = watch, 0
        self._lamp.set_level(0 if watch is Watch.NOTHING else self._light.level)
        self.vision.watch(watch, self._now())

    def poll(self) -> Event | Glimpse | None:
        """A glimpse only if it is of the placement that was last reported."""
        now = self._now()
        if self.rig is STAND_IN and not self._is_lent and now >= self._reread_at:
            self._reread_at = now + REREAD_SECONDS
            with suppress(HandgateError):
                self.use(self._read_rig())
        is_free = self.watching is Watch.NOTHING and self.vision.ready
        if self._checks_itself and is_free and now >= self.care.due:
            self.watch(Watch.INSPECTION)
        self._was_lent = self._was_lent and not self.vision.ready
        self.vision.set_viewed(now < self._viewed_at + VIEWER_SECONDS, now)
        if self._glimpse and now > self._glimpse.time + FRESH_SECONDS:
            self._glimpse = None
        match self.vision.poll(now):
            case Fault() as fault:
                if self.watching is Watch.INSPECTION:
                    self.care.missed(now)
                    self.watch(Watch.NOTHING)
                return fault
            case Sight() as sight:
                self.decided_at = sight.time if sight.is_decisive else self.decided_at
                return self._event_of(sight)
            case Glimpse(time) as glimpse:
                if not self.decided_at < time < self.decided_at + AXES_SECONDS:
                    self._glimpse = glimpse
                return glimpse if time == self.decided_at else None
        return None

    def _adopt(self, rig: Rig) -> None:
        self.rig, self.rig_fault, self.care = rig, self._hardware.rig_fault(rig), Care()
        self._light = LightControl(rig.lamp_level, rig.board_level)
        self._checks_itself = rig.empty_board is not None and not self.rig_fault

    def _event_of(self, sight: Sight) -> Event | None:
        self._frames += 1
        if changed := self._light.adjust(sight.board_level, sight.time, self._now()):
            self._lamp.set_level(self._light.level)
            self.vision.light_changed(self._now())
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
