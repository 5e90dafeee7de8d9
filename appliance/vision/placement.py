"""Whether a placement is good enough to measure, and how it could be better."""

from itertools import pairwise

import cv2
import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Complexes, Grey, as_complex
from appliance.geometry.landmarks import RUNGS
from appliance.geometry.reading import Hint, Reason
from appliance.vision.algebra import quantile
from appliance.vision.chains import nearest_on
from appliance.vision.digits import Digit
from appliance.vision.empty_board import guess_empty_board
from appliance.vision.fingertips import LEAST_BULGE, bulge
from appliance.vision.locator import Sighting
from appliance.vision.survey import Survey

DARK, BRIGHT = 28, 250  # grey levels past which edges drown in noise or bloom
FAINT = 9  # grey levels
MIDDLE_FINGER_MM = (50.0, 110.0)
MOST_SIDE_SOFTNESS, MOST_TIP_SOFTNESS = 0.82, 0.86
LEAST_TIP_CHANCE = 0.7
MOST_DISAGREEMENT_MM = 7.0  # between the locator's fingertips and the traced ones
LEAST_SEEN = 0.6  # of a finger's contour
TIP_POINTS = 2  # of a contour, on each side of its apex
# Each digit's length, as a share of the palm's width: a folded or covered digit is too short.
LENGTH_SHARES = ((0.5, 0.72, 0.72, 0.66, 0.54), (1.15, 1.35, 1.4, 1.3, 1.15))
TOUCHING_MM = 1.0
TOUCHING_DEPTHS_MM = np.array([12.0, 20, 28, 36])
OFF_PEG_MM = 5.0
SKIN_DEPTHS_MM = np.arange(15.0, 45, 5)
_TIPS = np.array(landmarks.TIPS)
_CAPS = np.add.outer(_TIPS, np.arange(-2, 3)).ravel()


def board_fault(board: Grey) -> Reason | None:
    """What the picture as a whole says of a hand that was not found, or not all of it."""
    return exposure_fault(board) or (Reason.OUT_OF_FRAME if _runs_off(board) else None)


def exposure_fault(board: Grey) -> Reason | None:
    """For a board on which no hand was found."""
    greys = board[::4, ::4].astype(float).ravel()
    dark, typical, bright, brightest = (quantile(greys, share) for share in (0.1, 0.5, 0.85, 0.99))
    if brightest < DARK:
        return Reason.TOO_DARK
    washed_out, skin_burnt_out = dark > BRIGHT, typical < BRIGHT < bright
    return Reason.TOO_BRIGHT if washed_out or skin_burnt_out else None


def _runs_off(board: Grey) -> bool:
    """Whether one thing crosses the board's border at some other place than its forearm."""
    difference = cv2.convertScaleAbs(board - guess_empty_board(board))
    level, _ = cv2.threshold(difference, 0, 1, cv2.THRESH_OTSU)
    foreground = (difference > max(level, FAINT)).view(np.uint8)
    _, blobs, statistics, _ = cv2.connectedComponentsWithStats(foreground)
    if len(statistics) < 2:
        return False
    border = np.concatenate([blobs[0], blobs[:, -1], blobs[-1, ::-1], blobs[::-1, 0]])
    crossing = border == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()
    return bool(np.count_nonzero(crossing & ~np.roll(crossing, 1)) > 1)


def fault(frame: Grey, survey: Survey, sighting: Sighting) -> Reason | None:
    """The first thing wrong with a fitted hand; each test relies on those before it."""
    digits, per_mm = list(survey.digits.values()), survey.rig.pixels_per_mm
    tips = np.array([digit.contour.points[digit.apex] for digit in digits])
    lengths = np.abs(tips - (survey.outline[_TIPS - RUNGS] + survey.outline[_TIPS + RUNGS]) / 2)
    if not survey.scrutiny.in_view(np.concatenate([tips, survey.outline[_CAPS]])).all():
        return Reason.OUT_OF_FRAME
    if not MIDDLE_FINGER_MM[0] < lengths[2] / per_mm < MIDDLE_FINGER_MM[1]:
        return Reason.WRONG_SIZE
    starts, steps = np.array([(each.tip, per_mm * each.along) for each in digits]).T
    skin = _median_grey(frame, (starts + SKIN_DEPTHS_MM[:, None] * steps).ravel())
    if max(skin, _median_grey(frame, starts - 4 * steps)) < DARK:
        return Reason.TOO_DARK
    if skin > BRIGHT:
        return Reason.TOO_BRIGHT
    shares = lengths / abs(survey.palm[0, 1] - survey.palm[0, 0])
    if not ((LENGTH_SHARES[0] < shares) & (shares < LENGTH_SHARES[1])).all():
        return Reason.FINGERTIPS_HIDDEN
    sides = np.concatenate([digit.contour.softness for digit in digits])
    ends = np.concatenate([digit.contour.softness[_end(digit)] for digit in digits])
    if quantile(sides, 0.5) > MOST_SIDE_SOFTNESS or quantile(ends, 0.5) > MOST_TIP_SOFTNESS:
        return Reason.BLURRED
    if not _are_fingertips(tips, survey, sighting):
        return Reason.FINGERTIPS_HIDDEN
    if min(survey.sound[finger].mean() for finger in landmarks.FINGERS) < LEAST_SEEN:
        return Reason.TOO_FEW_MEASUREMENTS
    return None


def hints(survey: Survey) -> tuple[Hint, ...]:
    found = []
    fingers = [survey.digits[finger] for finger in landmarks.FINGERS]
    if any(_touch(*pair, survey.rig.pixels_per_mm) for pair in pairwise(fingers)):
        found.append(Hint.FINGERS_TOUCHING)
    for peg, tip in zip(survey.scrutiny.pegs[:, None], landmarks.TIPS, strict=False):
        reach = abs(nearest_on(survey.outline[tip - RUNGS : tip + RUNGS + 1], peg) - peg).item()
        if reach / survey.rig.pixels_per_mm - survey.rig.peg_diameter_mm / 2 > OFF_PEG_MM:
            return (*found, Hint.OFF_PEG)
    return tuple(found)


def _are_fingertips(tips: Complexes, survey: Survey, sighting: Sighting) -> bool:
    """The locator saw each, and near where the tracer did; and none is a cover's edge."""
    per_mm = survey.rig.pixels_per_mm
    apart = np.abs(tips - as_complex(sighting.outline)[_TIPS])
    return bool(
        sighting.chances[_TIPS].min() > LEAST_TIP_CHANCE
        and apart[1:].max() < MOST_DISAGREEMENT_MM * per_mm  # a thumb may hook
        and all(bulge(each, survey.octave, per_mm) > LEAST_BULGE for each in survey.digits.values())
    )


def _end(digit: Digit) -> slice:
    return slice(max(digit.apex - TIP_POINTS, 0), digit.apex + TIP_POINTS + 1)


def _touch(before: Digit, after: Digit, per_mm: float) -> bool:
    side = after.sides(TOUCHING_DEPTHS_MM * per_mm)[:, 0].copy()
    gaps = np.abs(nearest_on(before.contour.points[::2].copy(), side) - side)
    return bool(np.count_nonzero(gaps < TOUCHING_MM * per_mm) >= 2)


def _median_grey(frame: Grey, pixels: Complexes) -> float:
    places = pixels.imag.astype(int), pixels.real.astype(int)
    greys = frame.take(np.ravel_multi_index(places, frame.shape, mode="clip"))
    return quantile(greys.astype(float), 0.5)
