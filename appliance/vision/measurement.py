"""Turns a survey's edges and landmarks into millimetres."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from appliance.geometry import landmarks, scheme
from appliance.geometry.arrays import Floats, Grey, Points
from appliance.geometry.polyline import unit
from appliance.geometry.view import View
from appliance.vision.digits import station_offsets
from appliance.vision.survey import Survey
from appliance.vision.thickness import thickness_at

# A hand's outline lies at half its thickness, and so nearer to the camera than the board.
USUAL_FINGER_HEIGHT_MM, USUAL_PALM_HEIGHT_MM = 8.0, 14.0
# The mirror shows the tallest finger. Near its tip, the middle one stands alone.
FINGER_THICKNESS_AT_MM = 10
DEEPEST_STATION = 0.86  # of a finger's length: beyond, its sides flare into the webs

Span = tuple[str, float, Points]  # name, millimetres, and the two ends in pixels


def measure(frame: Grey, survey: Survey) -> tuple[Floats, dict[str, Points]]:
    """The scheme's measurements, NaN where missing, and the ends of those that were taken."""
    taken = list(_thicknesses(frame, survey))
    halves = {name: thickness / 2 for name, thickness, _ in taken}
    palm_height = halves.get("palm_thickness", USUAL_PALM_HEIGHT_MM)
    taken += [span for finger in landmarks.FINGERS for span in _finger(finger, survey)]
    taken += [*_webs(survey), *_palm_side(survey), *_palm_widths(survey, palm_height)]
    taken += _distances(survey)
    millimetres = np.full(len(scheme.NAMES), np.nan)
    for name, length, _ in taken:
        millimetres[scheme.INDEX[name]] = length
    return millimetres, {name: ends for name, length, ends in taken if not math.isnan(length)}


def _thicknesses(frame: Grey, survey: Survey) -> Iterator[Span]:
    rig, middle = survey.rig, survey.digits["middle"]
    if not (rig.mirror and rig.side_view):
        return
    finger = middle.at(FINGER_THICKNESS_AT_MM * rig.pixels_per_mm)
    # Behind the ring finger: the mirror sees a flat back's outline on its nearer side.
    back = 0.6 * survey.roots["ring"] + (0.1, 0.3) @ survey.outline[landmarks.WRIST]
    feet = rig.top_view.unproject([finger, back], (USUAL_FINGER_HEIGHT_MM, USUAL_PALM_HEIGHT_MM))
    for name, foot in zip(scheme.THICKNESSES, feet, strict=True):
        if found := thickness_at(frame, rig.side_view, rig.mirror.box, foot):
            yield name, *found


def _finger(name: str, survey: Survey) -> Iterator[Span]:
    digit, view, per_mm = survey.digits[name], survey.rig.top_view, survey.rig.pixels_per_mm
    axis = np.array([survey.roots[name], digit.tip])
    if survey.sound[name][digit.apex]:
        yield f"{name}_length", float(_lengths(view, axis)), axis
    depths = np.multiply(scheme.STATIONS_MM[name], per_mm)
    offsets = station_offsets(name, digit, survey.sound[name], per_mm)
    offsets[depths > DEEPEST_STATION * digit.depth_of(axis[0])] = np.nan
    if not len(taken := np.flatnonzero(np.isfinite(offsets[:, 0]))):
        return
    ends = digit.at(depths[:, None], offsets)
    radii = _lengths(view, ends) / 2
    # The tip narrows, but its outline stays level with the finger's axis.
    widths = _widths(view, ends, np.maximum(radii, np.percentile(radii[taken], 30)))
    bends = offsets.mean(axis=1) * 2 * radii / np.ptp(offsets, axis=1)
    bent = np.stack([digit.at(depths), ends.mean(axis=1)], axis=1)
    for station in taken:
        yield scheme.WIDTHS[name][station], widths[station], ends[station]
        yield scheme.BENDS[name][station], bends[station], bent[station]


def _webs(survey: Survey) -> Iterator[Span]:
    view, webs = survey.rig.top_view, survey.webs
    for name, finger, ends in zip(
        scheme.WEB_STEPS, ("middle", "ring"), pairwise(webs[1:]), strict=True
    ):
        digit = survey.digits[finger]
        first, second = _lengths(view, digit.at(digit.depth_of(np.array(ends))[:, None] * (0, 1)))
        yield name, first - second, np.array(ends)
    roots = [survey.roots[finger] for finger in landmarks.FINGERS]
    spans = np.array([*pairwise(roots)])
    yield from zip(scheme.ROOT_SPANS, _lengths(view, spans), spans, strict=True)


def _palm_side(survey: Survey) -> Iterator[Span]:
    """From a line through the webs' middle, in the fingers' mean direction, to the palm's edge."""
    little, sound = survey.digits["little"], survey.sound["little"]
    origin = survey.webs[1:].mean(axis=0)
    along = unit(sum((survey.digits[finger].along for finger in landmarks.FINGERS), np.zeros(2)))
    side = little.contour.points[little.apex :]
    depths = np.maximum.accumulate((side - origin) @ along)
    places = np.searchsorted(depths, np.multiply(scheme.PALM_STATIONS_MM, survey.rig.pixels_per_mm))
    for name, place in zip(scheme.PALM_SIDE, places, strict=True):
        if place < len(side) and sound[little.apex + place]:
            ends = np.array([origin + depths[place] * along, side[place]])
            yield name, float(_lengths(survey.rig.top_view, ends, USUAL_PALM_HEIGHT_MM)), ends


def _palm_widths(survey: Survey, height: float) -> Iterator[Span]:
    ends = survey.palm.points
    widths = _widths(survey.rig.top_view, ends, np.full(len(ends), height))
    for axis in np.flatnonzero(survey.palm_is_sound):
        yield scheme.PALM_AXES[axis], widths[axis], ends[axis]


def landmark_distances(view: View, outline: Points) -> Iterator[Span]:
    for name, groups in scheme.DISTANCES.items():
        ends = np.array([outline[list(group)].mean(axis=0) for group in groups])
        yield name, float(_lengths(view, ends)), ends


def _distances(survey: Survey) -> Iterator[Span]:
    outline = survey.outline.copy()
    outline[landmarks.TIPS[1:]] = [survey.digits[finger].tip for finger in landmarks.FINGERS]
    outline[~survey.scrutiny.in_view(outline)] = np.nan
    yield from landmark_distances(survey.rig.top_view, outline)


def _lengths(view: View, ends: Points, height: float = USUAL_FINGER_HEIGHT_MM) -> Floats:
    points = view.unproject(ends, height)
    return np.asarray(np.linalg.norm(points[..., 1, :] - points[..., 0, :], axis=-1))


def _widths(view: View, ends: Points, radii: Floats) -> Floats:
    """Across flesh whose sides are rounded: a slanting ray grazes it beyond its widest point."""
    grazed = view.unproject(ends, radii[:, None])
    spans = grazed[:, 1] - grazed[:, 0]
    leans = view.unproject(ends, radii[:, None] + 1) - grazed
    slants = (leans * unit(spans)[:, None]).sum(axis=-1)
    overshoot = radii * (np.hypot(1, slants) - 1).sum(axis=1)
    return np.asarray(np.linalg.norm(spans, axis=1) - overshoot)
