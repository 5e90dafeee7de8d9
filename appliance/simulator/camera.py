"""A camera over the simulated stage: it renders hands, or shows photographs."""

import math
import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from appliance.files.photos import read_photo
from appliance.geometry.arrays import Grey, Singles
from appliance.geometry.rig import Exposure, Rig
from appliance.geometry.sight import Frame
from appliance.simulator.builds import Build, HeldTarget
from appliance.simulator.built_scene import render_sharp
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.scene import blurred, expose, render
from appliance.simulator.stage import RenderedHand, Stage, StageFile
from appliance.vision.empty_board import guess_empty_board
from appliance.vision.preview import preview_of

FRAME_SECONDS = 1 / 30
TRAVEL_SECONDS = 0.3
TRAVEL_MM, TRAVEL_HEIGHT_MM, SHAKE_MM = 200.0, 40.0, 4.0
DAYLIGHT, LAMP = 0.05, 1.4  # exposure with the lamp off, and what the lamp adds at full level
BLUR_PX_PER_DIOPTRE = 3.0
BLANK_PHOTO = np.full((480, 640), 128, np.uint8)


class SimulatedCamera:
    frame_seconds = FRAME_SECONDS
    focus_steps = tuple(np.arange(1.5, 3.6, 0.25).tolist())

    def __init__(self, stage: StageFile, rig: Rig, conditions: Conditions) -> None:
        self._stage, self._rig, self._conditions = stage, rig, conditions
        self._shrink = rig.shrink
        self._random = np.random.default_rng(0)
        self._due = 0.0
        self._exposure = rig.exposure or Exposure()
        self._light = lru_cache(maxsize=4)(self._render)
        self._sharp = lru_cache(maxsize=2)(self._render_sharp)
        self._photo = lru_cache(maxsize=2)(self._load)
        if rig.camera:
            self._light(None, None, Pose(), self._shrink)  # compiles the renderer

    def adjust(self, exposure: Exposure) -> None:
        self._exposure = exposure
        self._light.cache_clear()

    def capture(self, after: float) -> Frame:
        time.sleep(max(0.0, max(self._due, after) - time.monotonic()))
        now = time.monotonic()
        self._due = now + FRAME_SECONDS
        stage = self._stage.read()
        if isinstance(stage.subject, Path) or self._rig.camera is None:
            full, preview = self._photo(stage.subject, stage.placed)
            return Frame(now, preview, self._shrink, lambda: full)
        subject, pose = (stage.target, Pose()) if stage.target else self._posed(stage, now)
        build = stage.build or Build()
        lamp = LAMP * self._conditions.lamp_output * build.lamp_output * stage.light
        dose = self._exposure.microseconds * self._exposure.gain / Exposure().microseconds
        gain = dose * (DAYLIGHT * build.daylight + lamp)

        def picture(shrink: int) -> Grey:
            noise = self._conditions.noise / shrink
            return expose(
                self._light(stage.build, subject, pose, shrink), gain, noise, self._random
            )

        return Frame(now, picture(self._shrink), self._shrink, lambda: picture(1))

    def _posed(self, stage: Stage, now: float) -> tuple[int | None, Pose]:
        hand, travelled = stage.subject, min((now - stage.since) / TRAVEL_SECONDS, 1.0)
        progress = travelled if stage.placed else 1 - travelled
        if not isinstance(hand, RenderedHand) or progress <= 0:
            return None, Pose()
        pose = approaching(hand.pose(), progress)
        if hand.shaking:
            shake = self._random.uniform(-SHAKE_MM, SHAKE_MM, 2)
            pose = replace(pose, shift=tuple(pose.shift + shake))
        return hand.person, pose

    def _render(
        self, build: Build | None, subject: int | HeldTarget | None, pose: Pose, shrink: int
    ) -> Singles:
        if build is None:
            hand = Hand.of_person(subject) if isinstance(subject, int) else None
            return render(self._rig, self._conditions, hand, pose, shrink)
        sharpest = 1000 / build.position[2]
        defocus = BLUR_PX_PER_DIOPTRE * ((self._exposure.focus or sharpest) - sharpest)
        blur_px = math.hypot(self._conditions.blur_px, defocus)
        return blurred(self._sharp(build, subject, pose, shrink), blur_px / shrink)

    def _render_sharp(
        self, build: Build, subject: int | HeldTarget | None, pose: Pose, shrink: int
    ) -> Singles:
        shown = (Hand.of_person(subject), pose) if isinstance(subject, int) else subject
        return render_sharp(build, self._conditions, shown, shrink)

    def _load(self, path: Path | None, placed: bool) -> tuple[Grey, Grey]:
        """No set has a photograph of its empty board, so a lifted hand leaves a guess at it."""
        full = read_photo(path) if path else BLANK_PHOTO
        if not placed:
            full = guess_empty_board(full).clip(0, 255).astype(np.uint8)
        return full, preview_of(full, self._shrink)


def approaching(rest: Pose, progress: float) -> Pose:
    """On the way to the board, from 0 to 1. A hand slows as it comes."""
    away = (1 - progress) ** 2
    shift = rest.shift[0] + away * TRAVEL_MM, rest.shift[1]
    return replace(rest, shift=shift, lift=away * TRAVEL_HEIGHT_MM)
