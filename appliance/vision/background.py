"""The empty board as the camera has lately seen it, and whether something lies on it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.geometry.arrays import Grey, Mask, Singles
from appliance.vision.board_image import BoardImage
from appliance.vision.empty_board import guess_empty_board

FOLLOW_SECONDS = 2.0
STALE_SECONDS = 4.0
CHANGE = 10  # grey levels
LEAST_AREA_MM2 = 2500  # more than the pegs or a dropped key; less than a child's fingers


@dataclass(frozen=True)
class Comparison:
    empty: Singles  # the background, under this frame's light
    level: float  # its typical grey
    occupied: bool
    stale: bool  # whatever occupies it has not moved for a good while


class Background:
    def __init__(self, board: BoardImage, time: float) -> None:
        self._greys = guess_empty_board(board.greys)  # a hand may be there from the first frame
        self._time = self._moved_at = time
        self._changed = np.zeros(board.greys.shape, bool)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._greys.shape

    def compare(self, board: BoardImage, time: float) -> Comparison:
        """Also learns from the frame, if the board is clear."""
        sparse = np.s_[::4, ::4]
        gain = np.median((board.greys[sparse] + 1.0) / (self._greys[sparse].clip(0) + 1))
        empty = ((self._greys + 1) * gain - 1).astype(np.float32)
        changed = _differs(board.greys, empty)
        least_pixels = LEAST_AREA_MM2 * board.pixels_per_mm**2
        occupied = bool(changed.sum() > least_pixels)
        if occupied:  # a change of light leaves the board smooth, however sudden it was
            changed &= _differs(board.greys, guess_empty_board(board.greys))
            occupied = bool(changed.sum() > least_pixels)
        if not occupied:
            weight = 1 - math.exp(-min(time - self._time, FOLLOW_SECONDS / 4) / FOLLOW_SECONDS)
            self._greys = empty + np.float32(weight) * (board.greys - empty)
        if not occupied or (changed ^ self._changed).sum() > least_pixels / 2:
            self._changed, self._moved_at = changed, time
        stale = time - self._moved_at > STALE_SECONDS
        if stale:
            self._moved_at = time
        self._time = time
        return Comparison(empty, float(np.median(empty[sparse])), occupied, stale)

    def adopt(self, board: BoardImage) -> None:
        """For a lasting change that is no hand: a label, or a patch of sunlight."""
        self._greys = board.greys.astype(np.float32)


def _differs(greys: Grey, empty: Singles) -> Mask:
    return np.asarray(np.abs(cv2.blur(greys - empty, (3, 3))) > CHANGE)
