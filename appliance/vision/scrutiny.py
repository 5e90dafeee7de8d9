"""Which edges are a hand's own: clear, on the board, and away from the pegs."""

from typing import NamedTuple, Self

import numpy as np

from appliance.geometry.arrays import Complexes, Mask
from appliance.geometry.rig import Box, Rig
from appliance.vision.chains import dot
from appliance.vision.contour import Contour
from appliance.vision.kernel import kernel

PEG_CLEARANCE_MM = 1.8
FAINT_SHARE = 0.2  # of the hand's typical slope
FAINT_SEAM = 3.0  # grey levels
BORDER_MM = 1.5


class Scrutiny(NamedTuple):
    box: Box
    border: float  # pixels
    pegs: Complexes
    peg_reach: float  # pixels, from a peg's centre
    faint: float  # a slope

    @classmethod
    def of(cls, rig: Rig, frame_shape: tuple[int, ...], typical_slope: float) -> Self:
        per_mm, pegs = rig.pixels_per_mm, np.array([complex(*peg) for peg in rig.pegs], complex)
        reach = (rig.peg_diameter_mm / 2 + PEG_CLEARANCE_MM) * per_mm
        box = rig.board_box(frame_shape)
        return cls(box, BORDER_MM * per_mm, pegs, reach, FAINT_SHARE * typical_slope)

    def in_view(self, points: Complexes) -> Mask:
        return inside(self.box, points, self.border)

    def sound(self, points: Complexes, seen: Mask) -> Mask:
        return seen & self.in_view(points) & _clear_of(self.pegs, points, self.peg_reach)

    def seen(self, contour: Contour) -> Mask:
        return (np.abs(contour.slopes) > self.faint) | (contour.seams > FAINT_SEAM)


@kernel
def inside(box: Box, pixels: Complexes, margin: float) -> Mask:
    left, top, right, bottom = box
    result = np.empty(len(pixels), np.bool_)
    for at, pixel in enumerate(pixels):
        is_level = top + margin <= pixel.imag <= bottom - 1 - margin
        result[at] = is_level and left + margin <= pixel.real <= right - 1 - margin
    return result


@kernel
def _clear_of(pegs: Complexes, points: Complexes, reach: float) -> Mask:
    result = np.ones(len(points), np.bool_)
    for peg in pegs:
        for at in range(len(points)):
            result[at] &= dot(points[at] - peg, points[at] - peg) >= reach**2
    return result
