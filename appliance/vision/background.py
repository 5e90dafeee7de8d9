"""The empty board as the camera has lately seen it, and whether something lies on it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from appliance.geometry.arrays import Grey, Mask, Singles
from appliance.vision.algebra import quantile
from appliance.vision.board_image import BoardImage
from appliance.vision.empty_board import guess_empty_board

FOLLOW_SECONDS = 2.0
STALE_SECONDS = 4.0
CHANGE = 10  # grey levels
LEAST_AREA_MM2 = 2500  # more than the pegs or a dropped key; less than a child's fingers
_SPARSE = np.s_[::6, ::6]


class Lighting(NamedTuple):
    gain: float  # of a frame's light over the background's
    level: float  # the empty board's typical grey, under that light


class Comparison(NamedTuple):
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

    def lighting(self, board: BoardImage) -> Lighting:
        known = self._greys[_SPARSE].astype(float).ravel()
        gain = quantile((board.greys[_SPARSE].ravel() + 1.0) / (known.clip(0) + 1), 0.5)
        return Lighting(gain, (quantile(known, 0.5) + 1) * gain - 1)

    def compare(self, board: BoardImage, gain: float, time: float) -> Comparison:
        """Also learns from the frame, if the board is clear."""
        empty = self._greys * np.float32(gain) + np.float32(gain - 1)
        changed = _differs(board.greys, empty)
        least_pixels = LEAST_AREA_MM2 * board.pixels_per_mm**2
        occupied = bool(np.count_nonzero(changed) > least_pixels)
        if occupied:  # a change of light leaves the board smooth, however sudden it was
            changed &= _differs(board.greys, guess_empty_board(board.greys))
            occupied = bool(np.count_nonzero(changed) > least_pixels)
        if not occupied:
            weight = 1 - math.exp(-min(time - self._time, FOLLOW_SECONDS / 4) / FOLLOW_SECONDS)
            self._greys = empty + np.float32(weight) * (board.greys - empty)
        if not occupied or np.count_nonzero(changed ^ self._changed) > least_pixels / 2:
            self._changed, self._moved_at = changed, time
        stale = time - self._moved_at > STALE_SECONDS
        if stale:
            self._moved_at = time
        self._time = time
        return Comparison(occupied, stale)

    def adopt(self, board: BoardImage) -> None:
        """For a lasting change that is no hand: a label, or a patch of sunlight."""
        self._greys = board.greys.astype(np.float32)


def _differs(greys: Grey, empty: Singles) -> Mask:
    return np.asarray(np.abs(cv2.blur(greys - empty, (3, 3))) > CHANGE)
