"""Every edge of a fitted hand, and which of them can be trusted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.vision import landmarks
from appliance.vision.arrays import Mask, Points
from appliance.vision.digits import Digit, trace_digit
from appliance.vision.edges import CURVED, EdgeFinder, Edges
from appliance.vision.polyline import nearest_on, unit
from appliance.vision.rig import Box, Rig, inside
from appliance.vision.sampling import Pyramid

PALM_GROUND_MM, PALM_SEARCH_MM = 4.0, 3.0
PALM_LINES = (11, CURVED)
PEG_CLEARANCE_MM = 3.0  # its shadow reaches this far
CORNER_GAP_MM = 3.0
FAINT_SHARE = 0.15  # of the hand's typical slope
LEAST_AGREEMENT = 0.1
BORDER_MM = 1.5


@dataclass(frozen=True)
class Survey:
    rig: Rig
    box: Box
    outline: Points
    digits: dict[str, Digit]
    palm: Edges  # in the order of `scheme.PALM_AXES`
    typical_slope: float
    brighter_outside: float  # the share of the digits' edges that are

    @classmethod
    def of(cls, rig: Rig, pyramid: Pyramid, outline: Points) -> Self:
        finder = EdgeFinder(pyramid, rig.pixels_per_mm)
        digits = {name: trace_digit(name, outline, finder, rig) for name in landmarks.DIGITS}
        palm = finder.find(*_palm_axes(outline), PALM_GROUND_MM, PALM_SEARCH_MM, PALM_LINES)
        slopes = np.concatenate([digit.sides.slopes for digit in digits.values()])
        brighter = [digit.sides.brighter_outside for digit in digits.values()]
        box = rig.board_box(pyramid.image.shape)
        return cls(
            rig, box, outline, digits, palm, float(np.median(slopes)), float(np.mean(brighter))
        )

    def in_view(self, points: Points) -> Mask:
        return inside(self.box, points, BORDER_MM * self.rig.pixels_per_mm)

    def clear(self, edges: Edges) -> Mask:
        return (edges.slopes > FAINT_SHARE * self.typical_slope) & self.in_view(edges.points)

    def at_peg(self, points: Points) -> Mask:
        return self.rig.clearance_mm(points) < PEG_CLEARANCE_MM

    def free_corners(self, digit: Digit) -> Mask:
        """Beside a peg or the next digit, a corner's search may have found that instead."""
        return np.asarray(
            (digit.gaps_mm[0] > CORNER_GAP_MM) & ~self.at_peg(digit.corners.points[0])
        )

    def trusted(self, edges: Edges) -> Mask:
        """For each profile, whether both of its edges are the hand's own."""
        # One that steps the other way from nearly all the rest is shading or shadow.
        agreement = np.where(
            edges.brighter_outside, self.brighter_outside, 1 - self.brighter_outside
        )
        own = self.clear(edges) & ~self.at_peg(edges.points) & (agreement > LEAST_AGREEMENT)
        return np.asarray(own.all(axis=1))


def _palm_axes(outline: Points) -> tuple[Points, Points]:
    """The ends of the two axes across the palm, and the way out of the hand at each."""
    thumb_side, web, index_side = outline[landmarks.VALLEYS[0] + np.arange(-1, 2)]
    near = np.array([(index_side + web) / 2, web])
    # Square to the far side, so that it does not matter where the fit slid along it.
    ends = np.stack([near, nearest_on(outline[landmarks.PALM_SIDE], near)], axis=1)
    outwards = unit(ends - ends[:, ::-1])
    outwards[1, 0] = unit(unit(thumb_side - web) + unit(index_side - web))
    return ends, outwards
