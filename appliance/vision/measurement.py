"""Turns a survey's edges and landmarks into millimetres."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from appliance.geometry import landmarks, scheme
from appliance.geometry.arrays import (
    Complexes,
    Floats,
    Grey,
    Indices,
    Points,
    as_complex,
    as_points,
)
from appliance.geometry.landmarks import FINGERS
from appliance.geometry.view import View
from appliance.vision.algebra import quantile
from appliance.vision.chains import direction
from appliance.vision.survey import Survey
from appliance.vision.thickness import thickness_at

# A hand's outline lies at half its thickness, and so nearer to the camera than the board.
USUAL_FINGER_HEIGHT_MM, USUAL_PALM_HEIGHT_MM = 8.0, 14.0
# The mirror shows the tallest finger. Near its tip, the middle one stands alone.
FINGER_THICKNESS_AT_MM = 10
DEEPEST_STATION = 0.86  # of a finger's length: beyond, its sides flare into the webs
BAND_MM = 2.0  # to either side of a station; less near the tip, where the sides close in


def _places(names: Iterable[str]) -> Indices:
    return np.array([scheme.INDEX[name] for name in names])


def _bands_mm(stations: Floats) -> Floats:
    return stations[:, None] + np.outer(np.minimum(stations / 5, BAND_MM), np.linspace(-1, 1, 9))


_BANDS_MM = {finger: _bands_mm(np.array(at)) for finger, at in scheme.STATIONS_MM.items()}
_STATIONS_MM = np.concatenate([*scheme.STATIONS_MM.values()])
_STATION_FINGERS = np.repeat(np.arange(len(FINGERS)), [*map(len, _BANDS_MM.values())])
_WIDTHS, _BENDS = (_places(sum(each.values(), ())) for each in (scheme.WIDTHS, scheme.BENDS))
_LENGTHS = _places([*(f"{finger}_length" for finger in FINGERS), *scheme.ROOT_SPANS])
_WEB_STEPS, _PALM_SIDE = _places(scheme.WEB_STEPS), _places(scheme.PALM_SIDE)
_PALM_AXES, _DISTANCES = _places(scheme.PALM_AXES), _places(scheme.DISTANCES)
# Each end of a distance is the centre of two landmarks, or of one twice.
_GROUPS = np.array([[(end[0], end[-1]) for end in ends] for ends in scheme.DISTANCES.values()])


class Spans(NamedTuple):
    places: Indices  # in the scheme
    millimetres: Floats  # NaN where missing
    ends: Complexes  # a pair for each, in pixels


def measure(frame: Grey, survey: Survey) -> tuple[Floats, Points]:
    """The scheme's measurements, NaN where missing, and the two ends of each."""
    millimetres = np.full(len(scheme.NAMES), np.nan)
    ends = np.full((len(scheme.NAMES), 2), np.nan, complex)
    for spans in _all_spans(frame, survey):
        millimetres[spans.places], ends[spans.places] = spans.millimetres, spans.ends
    return millimetres, as_points(ends)


def landmark_distances(view: View, outline: Complexes) -> Spans:
    ends = (outline[_GROUPS[..., 0]] + outline[_GROUPS[..., 1]]) / 2
    return Spans(_DISTANCES, _lengths(view, ends), ends)


def _all_spans(frame: Grey, survey: Survey) -> Iterator[Spans]:
    palm_height, view = USUAL_PALM_HEIGHT_MM, survey.rig.top_view
    for name, thickness, ends in _thicknesses(frame, survey):
        yield Spans(_places([name]), np.array([thickness]), as_complex(ends)[None])
        palm_height = thickness / 2 if name == "palm_thickness" else palm_height
    yield from _stations(survey)
    yield from (_finger_lengths(survey), _web_steps(survey), _palm_side(survey))
    widths = _widths(view, survey.palm, np.full(len(survey.palm), palm_height))
    yield Spans(_PALM_AXES, np.where(survey.palm_is_sound, widths, np.nan), survey.palm)
    outline = survey.outline.copy()
    outline[landmarks.TIPS[1:]] = [survey.digits[finger].tip for finger in FINGERS]
    outline[~survey.scrutiny.in_view(outline)] = np.nan
    yield landmark_distances(view, outline)


def _thicknesses(frame: Grey, survey: Survey) -> Iterator[tuple[str, float, Points]]:
    rig, middle = survey.rig, survey.digits["middle"]
    if not (rig.mirror and rig.side_view):
        return
    finger = middle.tip + FINGER_THICKNESS_AT_MM * rig.pixels_per_mm * middle.along
    # Behind the ring finger: the mirror sees a flat back's outline on its nearer side.
    back = 0.6 * survey.roots["ring"] + survey.outline[landmarks.WRIST] @ (0.1, 0.3)
    heights = (USUAL_FINGER_HEIGHT_MM, USUAL_PALM_HEIGHT_MM)
    feet = rig.top_view.unproject(as_points(np.array([finger, back])), heights)
    for name, foot in zip(scheme.THICKNESSES, feet, strict=True):
        if found := thickness_at(frame, rig.side_view, rig.mirror.box, foot):
            yield name, *found


def _stations(survey: Survey) -> tuple[Spans, Spans]:
    """The width and the bend at every station of every finger."""
    view, per_mm = survey.rig.top_view, survey.rig.pixels_per_mm
    digits = {finger: survey.digits[finger] for finger in FINGERS}
    offsets = np.concatenate(
        [
            each.offsets(survey.sound[name], _BANDS_MM[name] * per_mm)
            for name, each in digits.items()
        ]
    )
    axes = [
        (each.tip, each.along, each.across, each.depth_of(survey.roots[name]))
        for name, each in digits.items()
    ]
    tips, alongs, acrosses, finger_lengths = np.array(axes)[_STATION_FINGERS].T
    offsets[_STATIONS_MM * per_mm > DEEPEST_STATION * finger_lengths.real] = np.nan
    centres = tips + _STATIONS_MM * per_mm * alongs
    ends = centres[:, None] + offsets * acrosses[:, None]
    radii = _lengths(view, ends) / 2
    # The tip narrows, but its outline stays level with the finger's axis.
    taken = (radii[(number == _STATION_FINGERS) & (radii > 0)] for number in range(len(FINGERS)))
    levels = np.array([quantile(own, 0.3) if len(own) else np.nan for own in taken])
    widths = _widths(view, ends, np.maximum(radii, levels[_STATION_FINGERS]))
    near, far = offsets.T
    bent = np.column_stack([centres, centres + (near + far) / 2 * acrosses])
    return Spans(_WIDTHS, widths, ends), Spans(_BENDS, radii * (near + far) / abs(far - near), bent)


def _finger_lengths(survey: Survey) -> Spans:
    """And the spans between their roots."""
    roots, tips = [survey.roots[finger] for finger in FINGERS], []
    for finger in FINGERS:
        digit = survey.digits[finger]
        tips.append(digit.tip if survey.sound[finger][digit.apex] else np.nan)
    ends = np.array([*zip(roots, tips, strict=True), *pairwise(roots)])
    return Spans(_LENGTHS, _lengths(survey.rig.top_view, ends), ends)


def _web_steps(survey: Survey) -> Spans:
    digits, pairs = (survey.digits["middle"], survey.digits["ring"]), [*pairwise(survey.webs[1:])]
    reaches = [
        [(digit.tip, digit.level_with(web)) for web in pair]
        for digit, pair in zip(digits, pairs, strict=True)
    ]
    first, second = _lengths(survey.rig.top_view, np.array(reaches)).T
    return Spans(_WEB_STEPS, first - second, np.array(pairs))


def _palm_side(survey: Survey) -> Spans:
    """From a line through the webs' middle, in the fingers' mean direction, to the palm's edge."""
    little, origin = survey.digits["little"], sum(survey.webs[1:]) / 3
    along = direction(sum(survey.digits[finger].along for finger in FINGERS))
    side, sound = little.contour.points[little.apex :], survey.sound["little"][little.apex :]
    depths = np.maximum.accumulate(((side - origin) * along.conjugate()).real)
    places = depths.searchsorted(np.multiply(scheme.PALM_STATIONS_MM, survey.rig.pixels_per_mm))
    taken = (places < len(side)) & sound.take(places, mode="clip")
    ends = np.column_stack([origin + depths[places[taken]] * along, side[places[taken]]])
    return Spans(_PALM_SIDE[taken], _lengths(survey.rig.top_view, ends, USUAL_PALM_HEIGHT_MM), ends)


def _lengths(view: View, ends: Complexes, height: float = USUAL_FINGER_HEIGHT_MM) -> Floats:
    feet, leans = view.rays(ends)
    points = feet + height * leans
    return np.abs(points[..., 1] - points[..., 0])


def _widths(view: View, ends: Complexes, radii: Floats) -> Floats:
    """Across flesh whose sides are rounded: a slanting ray grazes it beyond its widest point."""
    feet, leans = view.rays(ends)
    grazed = feet + radii[:, None] * leans
    spans = grazed[:, 1] - grazed[:, 0]
    widths = np.abs(spans)
    secants = np.hypot(1, (leans * spans.conj()[:, None]).real / widths[:, None])
    return np.asarray(widths - radii * (secants[:, 0] + secants[:, 1] - 2))
