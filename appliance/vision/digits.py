"""Registers a traced digit on its own axis, and reads its two sides at fixed depths."""

import math
from typing import NamedTuple

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Complexes, Floats, Indices, Mask
from appliance.vision.chains import direction, dot, smoothed
from appliance.vision.contour import Contour
from appliance.vision.kernel import inlined, kernel

# The axis is the straight line nearest to the digit's middle over these depths from its tip.
AXIS_MM = {
    "thumb": np.linspace(5, 28, 30),
    "index": np.linspace(7, 54, 30),
    "middle": np.linspace(8, 58, 30),
    "ring": np.linspace(7, 54, 30),
    "little": np.linspace(6, 42, 30),
}
SHOULDER, SHOULDER_MM = 0.8, 3.1  # a share of the shaft's width, and its usual depth
SHAFT_MM = (5.0, 7.0, 9.0)  # behind the shoulders
LEAST_SOUND = 0.6  # of a band
_TIP_STEP_MM = 0.5
_NEAR_TIP_MM = np.arange(_TIP_STEP_MM, 22, _TIP_STEP_MM)[:, None]


class Digit(NamedTuple):
    contour: Contour
    apex: int  # the contour's point nearest to the tip
    tip: complex  # on the axis, where the flesh ends
    along: complex  # from the tip towards the palm
    across: complex  # towards the little finger's side

    @property
    def end(self) -> complex:
        """On the axis, level with the furthest reach: a long nail's, or a cover's edge."""
        return self.level_with(self.contour.points.item(self.apex))

    def depth_of(self, point: complex) -> float:
        return ((point - self.tip) / self.along).real

    def level_with(self, point: complex) -> complex:
        return self.tip + self.depth_of(point) * self.along

    def sides(self, depths: Floats) -> Complexes:
        """For each depth, the contour's nearest point on the thumb's side and on the other."""
        points = self.contour.points
        return points[places_at(points, self.apex, self.tip, self.along, depths)]

    def offsets(self, sound: Mask, bands: Floats) -> Floats:
        """Both sides' mean distances across, over each row of depths; NaN where unsound."""
        axis = self.tip, self.along, self.across
        return _offsets(self.contour.points, sound, self.apex, axis, bands)


def register(name: str, contour: Contour, outline: Complexes, sound: Mask, per_mm: float) -> Digit:
    """`sound` says which of the contour's points are the digit's own edge."""
    at = landmarks.TIP[name]
    tip = outline.item(at)
    along = direction((outline.item(at - 4) + outline.item(at + 4)) / 2 - tip)
    handed = math.copysign(1, dot(1j * along, outline.item(at + 3) - outline.item(at - 3)))
    points, depths = smoothed(contour.points, 1.0), AXIS_MM[name] * per_mm
    for _ in range(3):
        apex, tip, along = _better_axis(points, sound, tip, along, depths)
        tip += _overhang_mm(contour.points, apex, tip, along, per_mm) * per_mm * along
    return Digit(contour, apex, tip, along, handed * 1j * along)


@kernel
def _better_axis(
    points: Complexes, sound: Mask, tip: complex, along: complex, depths: Floats
) -> tuple[int, complex, complex]:
    places = places_at(points, _apex(points, along), tip, along, depths)
    middles, weights = np.empty(len(depths), np.complex128), np.empty(len(depths))
    centre = 0j
    for at in range(len(depths)):
        first, second = places[at, 0], places[at, 1]
        middles[at] = (points[first] + points[second]) * 0.5
        weights[at] = 0.02 + (sound[first] and sound[second])
        centre += weights[at] * middles[at]
    centre *= 1 / weights.sum()
    trend = 1e-6 * along
    for at in range(len(depths)):
        trend += weights[at] * dot(middles[at] - centre, along) * (middles[at] - centre)
    along = direction(trend) if dot(trend, trend) > 0 else along
    apex = _apex(points, along)
    return apex, centre + dot(points[apex] - centre, along) * along, along


@inlined
def _apex(points: Complexes, along: complex) -> int:
    apex, least = 0, math.inf
    for at in range(len(points)):
        if dot(points[at], along) < least:
            apex, least = at, dot(points[at], along)
    return apex


@kernel
def _overhang_mm(
    points: Complexes, apex: int, tip: complex, along: complex, per_mm: float
) -> float:
    """How far a digit reaches past where its shoulders say that the flesh ends.

    A nail is narrower than they are, so however long it grows, they stay put.
    """
    everywhere, axis = np.ones(len(points), np.bool_), (tip, along, 1j * along)
    sides = _offsets(points, everywhere, apex, axis, _NEAR_TIP_MM * per_mm)
    widths, widest, last = np.empty(len(sides)), 0.0, len(sides) - 1
    for at in range(len(sides)):
        width = abs(sides[at, 1] - sides[at, 0])
        widths[at] = widest = width if width > widest else widest
    shoulder = SHOULDER_MM
    for _ in range(3):
        wanted = 0.0
        for behind in SHAFT_MM:
            place = min((shoulder + behind) / _TIP_STEP_MM - 1, last)
            at = min(int(place), last - 1)
            width = widths[at] + (place - at) * (widths[at + 1] - widths[at])
            wanted += SHOULDER * width / len(SHAFT_MM)
        at = 0
        while at < last and widths[at + 1] <= wanted:
            at += 1
        is_between = at < last and widths[at] < wanted
        share = (wanted - widths[at]) / (widths[at + 1] - widths[at]) if is_between else 0.0
        shoulder = (at + share + 1) * _TIP_STEP_MM
    return shoulder - SHOULDER_MM


@kernel
def places_at(
    points: Complexes, apex: int, tip: complex, along: complex, depths: Floats
) -> Indices:
    """Walks from the apex down each side to the first point past each of the rising depths."""
    places = np.empty((len(depths), 2), np.int64)
    first = second = apex
    for at, depth in enumerate(depths):
        places[at, 0] = first = _walked(points, first, -1, tip, along, depth)
        places[at, 1] = second = _walked(points, second, 1, tip, along, depth)
    return places


@inlined
def _walked(
    points: Complexes, place: int, way: int, tip: complex, along: complex, depth: float
) -> int:
    while dot(points[place] - tip, along) < depth and 0 <= place + way < len(points):
        place += way
    return place


@kernel
def _offsets(
    points: Complexes, sound: Mask, apex: int, axis: tuple[complex, complex, complex], bands: Floats
) -> Floats:
    tip, along, across = axis

    def crossing(place: int, way: int, depth: float) -> float:
        """Where a side passes this depth, just before `place`."""
        here, back = points[place] - tip, points[place - way] - points[place]
        past = dot(here, along) - depth
        if past < 0 or not sound[place]:
            return math.nan
        return dot(here - past / dot(back, along) * back, across)

    means = np.full((len(bands), 2), np.nan)
    first_start = second_start = apex
    for station in range(len(bands)):
        first = first_start = _walked(points, first_start, -1, tip, along, bands[station, 0])
        second = second_start = _walked(points, second_start, 1, tip, along, bands[station, 0])
        near_total, far_total, count = 0.0, 0.0, 0
        for at in range(bands.shape[1]):
            depth = bands[station, at]
            first = _walked(points, first, -1, tip, along, depth)
            second = _walked(points, second, 1, tip, along, depth)
            if first == apex or second == apex:
                continue
            near, far = crossing(first, -1, depth), crossing(second, 1, depth)
            if not math.isnan(near + far):
                near_total, far_total, count = near_total + near, far_total + far, count + 1
        if count >= LEAST_SOUND * bands.shape[1]:
            means[station, 0], means[station, 1] = near_total / count, far_total / count
    return means
