"""Changes to a photograph that should not change whose hand it is."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import cv2
import numpy as np

from appliance.geometry.arrays import Grey, Points, as_points
from appliance.geometry.landmarks import FINGERS
from appliance.lab.drawing.canvas import oval
from appliance.lab.protocol import hands, return_visits, screened
from appliance.lab.training import Trial
from appliance.vision.locator import Locator
from appliance.vision.reader import HandReader
from appliance.vision.sampling import Pyramid
from appliance.vision.survey import Survey

RIM_MM, BLUR_MM = 1.5, 3.0
NAIL_MM, RING_MM = 2.5, 1.5  # how far each stands out
RING_GREY = 220

Alteration = Callable[[Grey, Survey], Grey]


def altered(trial: Trial, locator: Locator, alteration: Alteration) -> Trial:
    """The same trial, with each photograph that was measured changed and read again."""
    readings = dict(trial.readings)
    for photo, reading in trial.readings.items():
        if reading.reason is None and reading.outline is not None:
            frame = photo.read()
            changed = alteration(frame, Survey.of(photo.rig, Pyramid(frame), reading.outline))
            readings[photo] = HandReader(photo.rig, trial.aam, locator).read(changed)
    return replace(trial, readings=readings)


def new_look_rejects(trials: Iterable[Trial], locator: Locator, alteration: Alteration) -> float:
    """The share of return visits that fail when only the attempt is altered, not the template."""
    failures = []
    for trial in trials:
        matcher = trial.matcher()
        visits = [*return_visits(screened(matcher.weights, trial.samples))]
        tried = {each.path for visit in visits for each in visit.genuine}
        readings = {photo: each for photo, each in trial.readings.items() if photo.path in tried}
        changed = altered(replace(trial, readings=readings), locator, alteration)
        later = {each.path: each for each in changed.samples}
        for visit in visits:
            template = matcher.enrol(hands(visit.enrolment)).millimetres
            for each in visit.genuine:
                probe = (
                    matcher.probe([later[each.path].millimetres]) if each.path in later else None
                )
                failures.append(
                    probe is None or not matcher.accepts(matcher.distance(template, probe))
                )
    return float(np.mean(failures))


def without_creases(frame: Grey, survey: Survey) -> Grey:
    """Blurs the inside of the traced hand. Its rim is the edge itself, and is spared."""
    outline = np.concatenate(
        [survey.outline[:1], *(each.contour.points for each in survey.digits.values())]
    )
    hand = _paint(np.zeros_like(frame), as_points(outline), 1)
    for digit in survey.digits.values():  # where fingers touch, the line between them is outline
        cv2.polylines(hand, [np.rint(as_points(digit.contour.points)).astype(np.int32)], False, 0)
    per_mm = survey.rig.pixels_per_mm
    depth_mm = cv2.distanceTransform(hand, cv2.DIST_L2, 3) / per_mm
    share = np.clip(depth_mm - RIM_MM, 0, 1).astype(np.float32)
    box = (round(2 * BLUR_MM * per_mm),) * 2
    total, weight = (cv2.blur(cv2.blur(each, box), box) for each in (share * frame, share))
    return np.asarray(np.rint(frame + share * (total / (weight + 1e-6) - frame)), np.uint8)


def with_long_nails(frame: Grey, survey: Survey) -> Grey:
    """As seen from the palm's side, on a dark ground."""
    per_mm, nails = survey.rig.pixels_per_mm, np.zeros_like(frame)
    for digit in map(survey.digits.__getitem__, FINGERS):
        column, row = as_points(digit.tip + 8 * per_mm * digit.along).astype(int)
        centre = digit.end + (7 - NAIL_MM) * per_mm * digit.along
        nail = oval(*as_points([centre, 7 * per_mm * digit.along, 4.7 * per_mm * digit.across]))
        _paint(nails, nail, 0.8 * frame.item(row, column))
    return np.maximum(frame, cv2.blur(nails, (3, 3)))


def with_a_ring(frame: Grey, survey: Survey) -> Grey:
    digit, per_mm = survey.digits["ring"], survey.rig.pixels_per_mm
    depths = digit.depth_of(survey.roots["ring"]) - np.array([14, 9]) * per_mm
    sides = as_points(digit.sides(depths) + np.array((-1, 1)) * RING_MM * per_mm * digit.across)
    return _paint(frame.copy(), np.vstack([sides[0], sides[1, ::-1]]), RING_GREY)


def _paint(picture: Grey, polygon: Points, grey: float) -> Grey:
    return np.asarray(
        cv2.fillPoly(picture, [np.rint(polygon).astype(np.int32)], float(grey)), np.uint8
    )
