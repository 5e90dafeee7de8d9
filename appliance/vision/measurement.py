"""Turns a survey's edges and landmarks into millimetres."""

from collections.abc import Iterator

import numpy as np

from appliance.vision import landmarks, scheme
from appliance.vision.arrays import Floats, Grey, Points
from appliance.vision.polyline import unit
from appliance.vision.survey import Survey
from appliance.vision.thickness import thickness_at
from appliance.vision.view import View

# A hand's outline lies at half its thickness, and so nearer to the camera than the board.
USUAL_FINGER_HEIGHT_MM, USUAL_PALM_HEIGHT_MM = 8.0, 14.0
# The mirror shows the tallest finger. Near its tip, the middle one stands alone.
FINGER_THICKNESS_AT = scheme.STATIONS.index(12)

Span = tuple[str, float, Points]  # name, millimetres, and the two ends in pixels


def measure(frame: Grey, survey: Survey) -> tuple[Floats, dict[str, Points]]:
    """The scheme's measurements, NaN where missing, and the ends of those that were taken."""
    taken = list(_thicknesses(frame, survey))
    halves = {name: thickness / 2 for name, thickness, _ in taken}
    palm_height = halves.get("palm_thickness", USUAL_PALM_HEIGHT_MM)
    taken += [*_digits(survey), *_palm_widths(survey, palm_height), *_distances(survey)]
    millimetres = np.full(len(scheme.NAMES), np.nan)
    for name, length, _ in taken:
        millimetres[scheme.INDEX[name]] = length
    return millimetres, {name: ends for name, _, ends in taken}


def _thicknesses(frame: Grey, survey: Survey) -> Iterator[Span]:
    rig, middle = survey.rig, survey.digits["middle"]
    if not (rig.mirror and rig.side_view):
        return
    finger = middle.sides.points[FINGER_THICKNESS_AT].mean(axis=0)
    # Behind the ring finger: the mirror sees a flat back's outline on its nearer side.
    back = 0.6 * survey.digits["ring"].root + (0.1, 0.3) @ survey.outline[landmarks.WRIST]
    feet = rig.top_view.unproject([finger, back], (USUAL_FINGER_HEIGHT_MM, USUAL_PALM_HEIGHT_MM))
    for name, foot in zip(scheme.THICKNESSES, feet, strict=True):
        if found := thickness_at(frame, rig.side_view, rig.mirror.box, foot):
            yield name, *found


def _digits(survey: Survey) -> Iterator[Span]:
    view = survey.rig.top_view
    for name in landmarks.FINGERS:
        digit = survey.digits[name]
        ends = digit.sides.points
        radii = _lengths(view, ends, USUAL_FINGER_HEIGHT_MM) / 2
        # The tip narrows, but its outline stays level with the digit's axis.
        widths = _widths(view, ends, np.maximum(radii, radii[1]))
        for station in np.flatnonzero(survey.trusted(digit.sides)):
            yield scheme.WIDTHS[name][station], widths[station], ends[station]
        if survey.trusted(digit.corners) and survey.free_corners(digit).all():
            chord = digit.corners.points[0]
            yield scheme.TIP_CHORDS[name], float(_lengths(view, chord, radii[1])), chord
        if survey.trusted(digit.tip):
            axis = np.array([digit.root, digit.tip.points[0, 0]])
            yield f"{name}_length", float(_lengths(view, axis, USUAL_FINGER_HEIGHT_MM)), axis


def _palm_widths(survey: Survey, height: float) -> Iterator[Span]:
    ends = survey.palm.points
    widths = _widths(survey.rig.top_view, ends, np.full(len(ends), height))
    for axis in np.flatnonzero(survey.trusted(survey.palm)):
        yield scheme.PALM_AXES[axis], widths[axis], ends[axis]


def _distances(survey: Survey) -> Iterator[Span]:
    outline = survey.outline
    in_view = survey.in_view(outline)
    for name, groups in scheme.DISTANCES.items():
        if all(in_view[point] for group in groups for point in group):
            ends = np.array([outline[list(group)].mean(axis=0) for group in groups])
            yield name, float(_lengths(survey.rig.top_view, ends, USUAL_FINGER_HEIGHT_MM)), ends


def _lengths(view: View, ends: Points, height: float) -> Floats:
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
