"""Every edge of a fitted hand, and which of them can be trusted."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Mask, Points
from appliance.geometry.landmarks import DIGITS, RUNGS
from appliance.geometry.polyline import unit
from appliance.geometry.rig import Box, Rig, inside
from appliance.vision.contour import Contour, Tracer
from appliance.vision.digits import Digit, register
from appliance.vision.edges import CURVED, EdgeFinder, Edges
from appliance.vision.polyline import nearest_on
from appliance.vision.sampling import Pyramid
from appliance.vision.webs import find_web

PALM_GROUND_MM, PALM_SEARCH_MM = 4.0, 3.0
PALM_LINES = (11, CURVED)
PEG_CLEARANCE_MM = 1.8
FAINT_SHARE = 0.2  # of the hand's typical slope
FAINT_SEAM = 3.0  # grey levels
BORDER_MM = 1.5

# The landmarks along which each digit is traced. The outer fingers run on into the palm's sides.
STRETCHES = {name: slice(tip - RUNGS, tip + RUNGS + 1) for name, tip in landmarks.TIP.items()} | {
    "index": slice(landmarks.VALLEYS[0], landmarks.VALLEYS[1] + 1),
    "little": slice(landmarks.VALLEYS[3], None),
}


@dataclass(frozen=True)
class Scrutiny:
    """Which edges are a hand's own."""

    rig: Rig
    box: Box
    typical_slope: float

    def in_view(self, points: Points) -> Mask:
        return inside(self.box, points, BORDER_MM * self.rig.pixels_per_mm)

    def at_peg(self, points: Points) -> Mask:
        return self.rig.clearance_mm(points) < PEG_CLEARANCE_MM

    def clear(self, slopes: Floats) -> Mask:
        return np.abs(slopes) > FAINT_SHARE * self.typical_slope

    def sound(self, points: Points, seen: Mask) -> Mask:
        return seen & self.in_view(points) & ~self.at_peg(points)

    def seen(self, contour: Contour) -> Mask:
        return self.clear(contour.slopes) | (contour.seams > FAINT_SEAM)


@dataclass(frozen=True)
class Survey:
    rig: Rig
    finder: EdgeFinder
    scrutiny: Scrutiny
    outline: Points  # as the model fitted it
    digits: dict[str, Digit]
    sound: dict[str, Mask]  # along each digit's contour
    webs: Points  # the thumb's first
    roots: dict[str, Points]  # on each digit's axis, level with its webs
    palm: Edges  # in the order of `scheme.PALM_AXES`
    palm_is_sound: Mask

    @classmethod
    def of(cls, rig: Rig, pyramid: Pyramid, outline: Points) -> Self:
        per_mm = rig.pixels_per_mm
        tracer = Tracer.of(pyramid, per_mm, outline)
        contours = {name: tracer.trace(outline[stretch]) for name, stretch in STRETCHES.items()}
        slopes = np.abs(np.concatenate([each.slopes for each in contours.values()]))
        scrutiny = Scrutiny(rig, rig.board_box(pyramid.image.shape), float(np.median(slopes)))
        sound = {
            name: scrutiny.sound(each.points, scrutiny.seen(each))
            for name, each in contours.items()
        }
        digits = {
            name: register(name, contours[name], outline, sound[name], per_mm) for name in DIGITS
        }
        gaps = zip(outline[landmarks.VALLEYS], pairwise(contours.values()), strict=True)
        webs = np.array([find_web(tracer, fitted, *sides) for fitted, sides in gaps])
        own_webs = (webs[:1], webs[1:2], webs[1:3], webs[2:], webs[3:])
        roots = {
            name: digit.at(digit.depth_of(own).mean())
            for (name, digit), own in zip(digits.items(), own_webs, strict=True)
        }
        finder = EdgeFinder(pyramid, per_mm)
        palm = finder.find(*_palm_axes(outline), PALM_GROUND_MM, PALM_SEARCH_MM, PALM_LINES)
        palm_is_sound = np.logical_and(*scrutiny.sound(palm.points, scrutiny.clear(palm.slopes)).T)
        return cls(rig, finder, scrutiny, outline, digits, sound, webs, roots, palm, palm_is_sound)


def _palm_axes(outline: Points) -> tuple[Points, Points]:
    """The ends of the two axes across the palm, and the way out of the hand at each."""
    thumb_side, web, index_side = outline[landmarks.VALLEYS[0] + np.arange(-1, 2)]
    near = np.array([(index_side + web) / 2, web])
    # Square to the far side, so that it does not matter where the fit slid along it.
    ends = np.stack([near, nearest_on(outline[landmarks.PALM_SIDE], near)], axis=1)
    outwards = unit(ends - ends[:, ::-1])
    outwards[1, 0] = unit(unit(thumb_side - web) + unit(index_side - web))
    return ends, outwards
