"""A hand's arrival, rendered beforehand, and a camera that plays it as a real one would."""

import math
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from appliance.geometry.arrays import Grey
from appliance.geometry.rig import Rig
from appliance.geometry.sight import Frame
from appliance.simulator.stage import StageFile

ARRIVAL_FRAMES = 9


@dataclass(frozen=True)
class Film:
    """`ARRIVAL_FRAMES` of a moving hand, some of it at rest, and the empty board."""

    fulls: Grey
    previews: Grey

    def save(self, folder: Path) -> None:
        np.save(folder / "previews", self.previews)
        for place, full in enumerate(self.fulls):
            np.save(folder / str(place), full)


class FilmCamera:
    """It runs whether or not it is read, queues every frame, and delivers each a frame late."""

    def __init__(self, stage: StageFile, rig: Rig, folder: Path, frame_seconds: float) -> None:
        self._stage, self._folder, self._shrink = stage, folder, rig.shrink
        self._previews = np.load(folder / "previews.npy")
        self.frame_seconds = frame_seconds
        self._number = math.floor(time.monotonic() / frame_seconds)

    def capture(self, after: float) -> Frame:
        self._number = max(self._number + 1, math.ceil(after / self.frame_seconds))
        exposed = self._number * self.frame_seconds
        time.sleep(max(0.0, exposed + self.frame_seconds - time.monotonic()))
        stage = self._stage.read()
        place = math.floor((exposed - stage.since) / self.frame_seconds)
        empty = len(self._previews) - 1
        if not stage.placed or place < 0:
            place = empty
        elif place >= empty:  # the frames at rest repeat
            place = ARRIVAL_FRAMES + place % (empty - ARRIVAL_FRAMES)
        full = partial(np.load, self._folder / f"{place}.npy")
        return Frame(exposed, self._previews[place], self._shrink, full)
