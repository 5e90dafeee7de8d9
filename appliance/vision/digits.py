"""Registers a traced digit on its own axis, and reads its two sides at fixed depths."""

from dataclasses import dataclass

import numpy as np

from appliance.geometry import landmarks, scheme
from appliance.geometry.arrays import Floats, Indices, Mask, Points
from appliance.geometry.polyline import quarter_turn, unit
from appliance.vision.contour import Contour
from appliance.vision.kernel import kernel
from appliance.vision.polyline import smoothed

# The axis is the straight line nearest to the digit's middle over these depths from its tip.
AXIS_MM = {
    "thumb": (5, 28),
    "index": (7, 54),
    "middle": (8, 58),
    "ring": (7, 54),
    "little": (6, 42),
}
BAND_MM = 2.0  # to either side of a station; less near the tip, where the sides close in
SHOULDER, SHOULDER_MM = 0.8, 3.1  # a share of the shaft's width, and its usual depth
SHAFT_MM = np.array([5.0, 7, 9])  # behind the shoulders
LEAST_SOUND = 0.6  # of a band
_NEAR_TIP_MM = np.arange(0.5, 22, 0.5)


@dataclass(frozen=True)
class Digit:
    contour: Contour
    apex: int  # the contour's point nearest to the tip
    tip: Points  # on the axis, where the flesh ends
    along: Points  # from the tip towards the palm
    across: Points  # towards the little finger's side

    @property
    def end(self) -> Points:
        """On the axis, level with the furthest reach: a long nail's, or a cover's edge."""
        return self.at(self.depth_of(self.contour.points[self.apex]))

    def depth_of(self, points: Points) -> Floats:
        return np.asarray((points - self.tip) @ self.along)

    def at(self, depths: Floats | float, offsets: Floats | float = 0.0) -> Points:
        along, across = np.asarray(depths)[..., None], np.asarray(offsets)[..., None]
        return np.asarray(self.tip + along * self.along + across * self.across)

    def places(self, depths: Floats) -> Indices:
        """For each depth, the contour's nearest point on the thumb's side and on the other."""
        return _places(self.depth_of(self.contour.points), self.apex, depths)


def register(name: str, contour: Contour, outline: Points, sound: Mask, per_mm: float) -> Digit:
    """`sound` says which of the contour's points are the digit's own edge."""
    rungs, tip = landmarks.rungs(outline, name), outline[landmarks.TIP[name]]
    along = unit(rungs[3].mean(axis=0) - tip)
    handed = np.sign(quarter_turn(along) @ (rungs[2, 1] - rungs[2, 0]))
    points, depths = smoothed(contour.points, 1.0), np.linspace(*AXIS_MM[name], 30) * per_mm
    apex = int((points @ along).argmin())
    for _ in range(3):
        places = _places((points - tip) @ along, apex, depths)
        middles, weights = points[places].mean(axis=1), 0.02 + sound[places].all(axis=1)
        centre = weights @ middles / weights.sum()
        along = unit((weights * ((middles - centre) @ along)) @ (middles - centre) + 1e-6 * along)
        apex = int((points @ along).argmin())
        tip = centre + (points[apex] - centre) @ along * along
        own = (contour.points - tip) / per_mm
        tip += _overhang_mm(own @ along, own @ quarter_turn(along), apex) * per_mm * along
    return Digit(contour, apex, tip, along, handed * quarter_turn(along))


def _overhang_mm(depths: Floats, offsets: Floats, apex: int) -> float:
    """How far a digit reaches past where its shoulders say that the flesh ends.

    A nail is narrower than they are, so however long it grows, they stay put.
    """
    sides = _offsets(depths, offsets, np.ones(len(depths), bool), apex, _NEAR_TIP_MM[:, None])
    widths = np.maximum.accumulate(np.nan_to_num(np.abs(sides[:, 1] - sides[:, 0])))
    shoulder = SHOULDER_MM
    for _ in range(3):
        shaft = np.interp(shoulder + SHAFT_MM, _NEAR_TIP_MM, widths).mean()
        shoulder = float(np.interp(SHOULDER * shaft, widths, _NEAR_TIP_MM))
    return shoulder - SHOULDER_MM


def station_offsets(finger: str, digit: Digit, sound: Mask, per_mm: float) -> Floats:
    """At each of the finger's stations, both sides' distances across; NaN where unsound."""
    stations = np.array(scheme.STATIONS_MM[finger])
    bands = stations[:, None] + np.outer(np.minimum(stations / 5, BAND_MM), np.linspace(-1, 1, 9))
    own = digit.contour.points - digit.tip
    return _offsets(own @ digit.along, own @ digit.across, sound, digit.apex, bands * per_mm)


@kernel
def _places(depths: Floats, apex: int, wanted: Floats) -> Indices:
    """Walks from the apex down each side to the first point past each of the rising depths."""
    places = np.empty((len(wanted), 2), np.int64)
    for side, way in enumerate((-1, 1)):
        place = apex
        for station, depth in enumerate(wanted):
            while depths[place] < depth and 0 <= place + way < len(depths):
                place += way
            places[station, side] = place
    return places


@kernel
def _offsets(depths: Floats, offsets: Floats, sound: Mask, apex: int, bands: Floats) -> Floats:
    means = np.full((len(bands), 2), np.nan)
    for station, band in enumerate(bands):
        places, total, count = _places(depths, apex, band), np.zeros(2), 0
        for depth, pair in zip(band, places):  # noqa: B905 (Numba's zip has no strict)
            if sound[pair].all() and (depths[pair] >= depth).all() and (pair != apex).all():
                count += 1
                for side, place in enumerate(pair):
                    last = place + 1 - 2 * side
                    past = (depths[place] - depth) / (depths[place] - depths[last])
                    total[side] += offsets[place] + past * (offsets[last] - offsets[place])
        if count >= LEAST_SOUND * len(band):
            means[station] = total / count
    return means
