"""Lays measurement axes on a fitted digit, and finds the edges along them."""

from dataclasses import dataclass

import numpy as np

from appliance.vision import landmarks, scheme
from appliance.vision.arrays import Floats, Points
from appliance.vision.edges import EdgeFinder, Edges
from appliance.vision.polyline import nearest_on, quarter_turn, unit
from appliance.vision.rig import Rig

SURVEY = np.linspace(0.1, 0.7, 9)  # of the length, from the tip
SURVEY_SEARCH_MM, SIDE_SEARCH_MM, TIP_SEARCH_MM = 3.0, 1.5, 6.0
SIDE_GROUND_MM = (1.25, 4.0)  # beside a digit that touches the next, and beside a free one
TIP_GROUND_MM = 7.0
STRAY_MM = 0.3  # a survey point this far from the centre line counts half
_SIDES = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Digit:
    root: Points
    tip: Edges  # one profile, which enters and leaves by the tip
    corners: Edges  # one profile, through the tip's two diagonals
    squareness: float  # 1 for a round tip, 1.4 for a square one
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


def trace_digit(name: str, outline: Points, finder: EdgeFinder, rig: Rig) -> Digit:
    """Surveys the sides to find the digit's own centre line, then measures square to that."""
    rungs = landmarks.rungs(outline, name)
    root, tip = rungs[-1].mean(axis=0), outline[landmarks.TIP[name]]
    length = float(np.linalg.norm(root - tip))
    along = (root - tip) / length
    across = quarter_turn(along)
    across *= np.sign(across @ (rungs[2, 1] - rungs[2, 0]))
    neighbours = _neighbours(name, outline)

    def fitted_offsets(shares: Floats) -> Floats:
        sides = np.concatenate([np.zeros((2, 1, 2)), rungs.swapaxes(0, 1) - tip], axis=1)
        return np.array([np.interp(shares * length, s @ along, s @ across) for s in sides]).T

    def find_sides(
        line: _CentreLine, depths: Floats, offsets: Floats, search_mm: float
    ) -> tuple[Edges, Floats, Floats]:
        normals = line.normal(depths)[:, None]
        expected = line.at(depths)[:, None] + offsets[..., None] * normals
        gaps = _gaps(expected, neighbours) / rig.pixels_per_mm
        ground = np.clip(0.7 * np.minimum(gaps, rig.clearance_mm(expected)), *SIDE_GROUND_MM)
        edges = finder.find(expected, _SIDES[:, None] * normals, ground, search_mm)
        return edges, np.linalg.norm(edges.points - expected, axis=-1) / rig.pixels_per_mm, gaps

    straight, fitted = _CentreLine(tip, along, across, np.zeros(3)), fitted_offsets(SURVEY)
    survey, _, _ = find_sides(straight, SURVEY * length, fitted, SURVEY_SEARCH_MM)
    surveyed = (survey.points - tip) @ across
    bend = _robust_parabola(SURVEY * length, surveyed.mean(axis=1), STRAY_MM * rig.pixels_per_mm)
    line = _CentreLine(tip, along, across, bend)

    end, near_end = line.at(np.array([0, 0.2 * length]))
    forwards = unit(end - near_end)
    ahead = np.tile(forwards, (1, 2, 1))
    true_tip = finder.find(np.tile(end, (1, 2, 1)), ahead, TIP_GROUND_MM, TIP_SEARCH_MM)
    apex = true_tip.points[0, 0]
    tip_depth = (apex - tip) @ along

    stations = np.array(scheme.STATIONS) / 100
    widths = np.diff(fitted_offsets(stations)) + np.median(np.diff(surveyed - fitted))
    depths = tip_depth + stations * (length - tip_depth)
    sides, strays, gaps = find_sides(line, depths, widths / 2 * _SIDES, SIDE_SEARCH_MM)

    # A round tip meets both of its diagonals one radius from its centre; a cut one, further out.
    radius = np.linalg.norm(np.diff(sides.points[:3], axis=1), axis=-1).mean() / 2
    centre = apex - radius * forwards
    diagonals = unit(forwards + np.outer(_SIDES, quarter_turn(forwards)))[None]
    corners = finder.find(
        centre + radius * diagonals, diagonals, SIDE_GROUND_MM[1], SURVEY_SEARCH_MM
    )
    squareness = float(np.linalg.norm(corners.points - centre, axis=-1).mean() / radius)
    return Digit(root, true_tip, corners, squareness, sides, strays, gaps)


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
