"""Finds a pair of edges on one profile, near where they are expected."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from appliance.geometry.arrays import Floats, Grey, Indices, Points
from appliance.vision.kernel import kernel
from appliance.vision.profile import most_likely_segments, subsample_edge
from appliance.vision.sampling import Pyramid, bilinear

STEP_MM = 0.25
SKIN = 20  # steps into the hand that a profile reads; skin further in says nothing of the edge
RAMP = 8  # steps over which the lens and a finger's own shading spread its edge
CURVED = 7  # parallel lines, a step apart, that can be averaged where the outline bends


@dataclass(frozen=True)
class Edges:
    points: Points  # profiles x 2 x 2, in pixels
    slopes: Floats  # profiles x 2: grey levels to a millimetre, unsigned


class EdgeFinder:
    def __init__(self, pyramid: Pyramid, pixels_per_mm: float) -> None:
        self._image, self._pixel = pyramid.with_pixels_of(STEP_MM * pixels_per_mm)
        self._step = STEP_MM * pixels_per_mm

    def find(
        self,
        expected: Points,
        outwards: Points,
        ground_mm: float,
        search_mm: float,
        lines: ArrayLike = CURVED,
    ) -> Edges:
        """Each profile enters the hand at one expected point and leaves it at the other.

        It takes in `ground_mm` of ground at each, and moves each by at most `search_mm`.
        It is the mean of parallel `lines`: the straighter the outline, the more it can have.
        """
        steps = outwards * self._step
        moves, slopes = _find(
            self._image,
            np.ascontiguousarray(expected / self._pixel),
            np.ascontiguousarray(steps / self._pixel),
            round(ground_mm / STEP_MM),
            np.full(len(expected), lines),
            round(search_mm / STEP_MM),
        )
        return Edges(expected + moves[..., None] * steps, np.abs(slopes) / STEP_MM)


@kernel
def read_line(image: Grey, start: Points, step: Points, count: int, lines: int) -> Floats:
    """Greys along a line, each the mean of a few samples across it."""
    greys = np.zeros(count)
    for line in range(lines):
        aside = line - (lines - 1) / 2
        x, y = start[0] - aside * step[1], start[1] + aside * step[0]
        for index in range(count):
            greys[index] += bilinear(image, x + index * step[0], y + index * step[1])
    return greys / lines


@kernel
def _find(
    image: Grey, expected: Points, steps: Points, ground: int, lines: Indices, search: int
) -> Floats:
    """Two tables: each edge's move outwards in steps, and its slope."""
    found = np.empty((2, len(expected), 2))
    for axis in range(len(expected)):
        innermost = expected[axis] - (SKIN - 0.5) * steps[axis]
        entering = read_line(image, innermost[0], steps[axis, 0], SKIN + ground, lines[axis])
        leaving = read_line(image, innermost[1], steps[axis, 1], SKIN + ground, lines[axis])
        profile = np.concatenate((entering[::-1], leaving))
        start, end = ground, len(entering) + SKIN
        boundaries = most_likely_segments(
            profile, (start - search, start + search), (end - search, end + search)
        )
        for side, (outwards, boundary) in enumerate(((-1, start), (1, end))):
            place, slope, _ = subsample_edge(profile, boundaries[side], RAMP)
            found[:, axis, side] = outwards * (place - boundary + 0.5), slope
    return found
