"""A hand's arrival, rendered beforehand, and a camera that plays it as a real one would."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from appliance.geometry.arrays import Grey
from appliance.geometry.sight import Frame
from appliance.simulator.stage import StageFile

ARRIVAL_FRAMES = 9
EMPTY = -1  # the place in a film of the board with no hand


@dataclass(frozen=True)
class Film:
    """`ARRIVAL_FRAMES` of a moving hand, some of it at rest, and the empty board."""

    fulls: Grey
    previews: Grey

    def save(self, folder: Path) -> None:
        for name, frames in vars(self).items():
            np.save(folder / name, frames)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(np.load(folder / f"{name}.npy", "r") for name in ("fulls", "previews")))

    def frame(self, place: int, time: float) -> Frame:
        """Past the arrival, the frames at rest repeat."""
        if place >= ARRIVAL_FRAMES:
            resting = len(self.fulls) - ARRIVAL_FRAMES - 1
            place = ARRIVAL_FRAMES + (place - ARRIVAL_FRAMES) % resting
        shrink = self.fulls.shape[1] // self.previews.shape[1]
        return Frame(time, self.previews[place], shrink, lambda: self.fulls[place])


class FilmCamera:
    """It runs whether or not it is read, queues every frame, and delivers each a frame late."""

    def __init__(self, stage: StageFile, folder: Path, frame_seconds: float) -> None:
        self._stage, self._film, self.frame_seconds = stage, Film.load(folder), frame_seconds
        self._number = math.floor(time.monotonic() / frame_seconds)

    def capture(self, after: float) -> Frame:
        self._number = max(self._number + 1, math.ceil(after / self.frame_seconds))
        exposed = self._number * self.frame_seconds
        time.sleep(max(0.0, exposed + self.frame_seconds - time.monotonic()))
        stage = self._stage.read()
        place = math.floor((exposed - stage.since) / self.frame_seconds)
        return self._film.frame(place if stage.placed and place >= 0 else EMPTY, exposed)
