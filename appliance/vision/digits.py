"""Lays measurement axes on a fitted digit, and finds the edges along them."""

from dataclasses import dataclass, replace

import numpy as np

from appliance.vision import landmarks, scheme
from appliance.vision.arrays import Floats, Points
from appliance.vision.edges import EdgeFinder, Edges
from appliance.vision.polyline import nearest_on, quarter_turn, unit
from appliance.vision.rig import Rig

SURVEY = np.linspace(0.1, 0.7, 9)  # of the length, from the tip
SURVEY_SEARCH_MM, SIDE_SEARCH_MM, TIP_SEARCH_MM = 3.0, 1.5, 6.0
SIDE_GROUND_MM = (1.25, 4.0)  # beside a digit that touches the next, and beside a free one
TIP_GROUND_MM, CORNER_GROUND_MM = 7.0, 4.0
SIDE_LINES = 15
STRAY_MM = 0.3  # a survey point this far from the centre line counts half
_STATIONS = np.array(scheme.STATIONS) / 100
_SIDES = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Digit:
    root: Points
    tip: Edges  # one profile, which enters and leaves by the tip
    corners: Edges  # one profile, through the tip's two diagonals
    squareness: Floats  # at each corner: 1 for a round tip, 1.4 for a square one
    sides: Edges  # one profile for each of the scheme's stations
    strays_mm: Floats  # how far each of those edges lies from where the survey expected it
    gaps_mm: Floats  # from each of them to the next digit


@dataclass(frozen=True)
class _CentreLine:
    """A parabola, by depth in pixels from the fitted tip towards the root."""

    tip: Points
    along: Points
    across: Points  # towards the little finger's side
    bend: Floats  # the coefficients of its offset across, the constant first

    def at(self, depths: Floats) -> Points:
        offsets = _powers(depths) @ self.bend
        return self.tip + np.outer(depths, self.along) + np.outer(offsets, self.across)

    def normal(self, depths: Floats) -> Points:
        return unit(self.across - np.outer(self.bend[1] + 2 * self.bend[2] * depths, self.along))


class _Tracer:
    """One digit as the model fitted it, and the searches that start from there."""

    def __init__(self, name: str, outline: Points, finder: EdgeFinder, rig: Rig) -> None:
        self._finder, self._rig = finder, rig
        self._neighbours = _neighbours(name, outline)
        rungs, tip = landmarks.rungs(outline, name), outline[landmarks.TIP[name]]
        self.root = rungs[-1].mean(axis=0)
        self.length = float(np.linalg.norm(self.root - tip))
        along = (self.root - tip) / self.length
        across = quarter_turn(along) * np.sign(quarter_turn(along) @ (rungs[2, 1] - rungs[2, 0]))
        self._axis = _CentreLine(tip, along, across, np.zeros(3))
        self._flanks = np.concatenate([np.zeros((2, 1, 2)), rungs.swapaxes(0, 1) - tip], axis=1)

    def survey(self) -> tuple[_CentreLine, Floats]:
        """The digit's own centre line, and the width to expect at each station."""
        depths, fitted = SURVEY * self.length, self._fitted_offsets(SURVEY)
        edges, _, _ = self.sides(self._axis, depths, fitted, SURVEY_SEARCH_MM)
        found = (edges.points - self._axis.tip) @ self._axis.across
        bend = _robust_parabola(depths, found.mean(axis=1), STRAY_MM * self._rig.pixels_per_mm)
        widths = np.diff(self._fitted_offsets(_STATIONS)) + np.median(np.diff(found - fitted))
        return replace(self._axis, bend=bend), widths

    def sides(
        self, line: _CentreLine, depths: Floats, offsets: Floats, search_mm: float
    ) -> tuple[Edges, Floats, Floats]:
        """The edges, how far each strayed, and its gap to the next digit."""
        normals, per_mm = line.normal(depths)[:, None], self._rig.pixels_per_mm
        expected = line.at(depths)[:, None] + offsets[..., None] * normals
        gaps = _gaps(expected, self._neighbours) / per_mm
        ground = np.clip(0.7 * np.minimum(gaps, self._rig.clearance_mm(expected)), *SIDE_GROUND_MM)
        edges = self._finder.find(
            expected, _SIDES[:, None] * normals, ground, search_mm, SIDE_LINES
        )
        return edges, np.linalg.norm(edges.points - expected, axis=-1) / per_mm, gaps

    def _fitted_offsets(self, shares: Floats) -> Floats:
        depths, axis = shares * self.length, self._axis
        return np.array(
            [np.interp(depths, f @ axis.along, f @ axis.across) for f in self._flanks]
        ).T


def trace_digit(name: str, outline: Points, finder: EdgeFinder, rig: Rig) -> Digit:
    """Finds the digit's own centre line and tip, then measures square to that line."""
    tracer = _Tracer(name, outline, finder, rig)
    line, widths = tracer.survey()

    end, near_end = line.at(np.array([0, 0.2 * tracer.length]))
    forwards = unit(end - near_end)
    twice = (1, 2, 1)
    tip = finder.find(np.tile(end, twice), np.tile(forwards, twice), TIP_GROUND_MM, TIP_SEARCH_MM)
    apex = tip.points[0, 0]

    tip_depth = (apex - line.tip) @ line.along
    depths = tip_depth + _STATIONS * (tracer.length - tip_depth)
    sides, strays, gaps = tracer.sides(line, depths, widths / 2 * _SIDES, SIDE_SEARCH_MM)
    radius = np.linalg.norm(np.diff(sides.points[:3], axis=1), axis=-1).mean() / 2
    corners = _corners(finder, apex, forwards, line.across * radius)
    return Digit(tracer.root, tip, *corners, sides, strays, gaps)


def _corners(
    finder: EdgeFinder, apex: Points, forwards: Points, across: Points
) -> tuple[Edges, Floats]:
    """A round tip meets its two diagonals one radius from its centre; a cut one, further out."""
    radius = np.linalg.norm(across)
    centre = apex - radius * forwards
    diagonals = unit(forwards + np.outer(_SIDES, unit(across - (across @ forwards) * forwards)))[
        None
    ]
    corners = finder.find(
        centre + 1.2 * radius * diagonals, diagonals, CORNER_GROUND_MM, SURVEY_SEARCH_MM
    )
    return corners, np.linalg.norm(corners.points[0] - centre, axis=-1) / radius


def _powers(depths: Floats) -> Floats:
    return np.asarray(depths[:, None] ** np.arange(3))


def _robust_parabola(depths: Floats, offsets: Floats, stray: float) -> Floats:
    powers, weights = _powers(depths), np.ones(len(depths))
    for _ in range(3):
        weighted = powers.T * weights
        coefficients = np.linalg.solve(weighted @ powers, weighted @ offsets)
        weights = 1 / (1 + ((powers @ coefficients - offsets) / stray) ** 2)
    return np.asarray(coefficients, float)


def _neighbours(name: str, outline: Points) -> tuple[Points, Points]:
    """The side of the digit before this one and of the one after; empty if there is none."""
    place, tips = landmarks.DIGITS.index(name), landmarks.TIPS
    before = outline[tips[place - 1] :] if place > 0 else outline[:0]
    after = outline[tips[place + 1] :: -1] if place + 1 < len(tips) else outline[:0]
    return before[: landmarks.RUNGS + 1], after[: landmarks.RUNGS + 1]


def _gaps(sides: Points, neighbours: tuple[Points, Points]) -> Floats:
    gaps = np.full(sides.shape[:2], np.inf)
    for side, neighbour in enumerate(neighbours):
        if len(neighbour):
            points = sides[:, side]
            gaps[:, side] = np.linalg.norm(nearest_on(neighbour, points) - points, axis=1)
    return gaps
