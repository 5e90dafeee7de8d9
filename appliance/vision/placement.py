"""Whether a placement is good enough to measure, and how it could be better."""

import cv2
import numpy as np

from appliance.vision import landmarks
from appliance.vision.arrays import Grey, Points, Singles
from appliance.vision.digits import Digit
from appliance.vision.polyline import nearest_on
from appliance.vision.reading import Hint, Reason
from appliance.vision.starts import clear_foreground
from appliance.vision.survey import Survey

DARK, BRIGHT = 28, 250  # grey levels past which edges drown in noise or bloom
MIDDLE_FINGER_MM = (50.0, 110.0)
MOST_SIDE_SOFTNESS, MOST_TIP_SOFTNESS = 0.8, 0.86
MOST_STRAY_MM = 1.4
LEAST_FOLLOWED, LEAST_THUMB_FOLLOWED = 0.65, 0.45  # of a digit's side edges
# Each digit's length, as a share of the palm's width: a folded or covered digit is too short.
LENGTH_SHARES = ((0.5, 0.72, 0.72, 0.66, 0.54), (1.0, 1.2, 1.2, 1.12, 0.95))
SQUARE, SQUARISH = 1.22, 1.1
SHARP_END = 2.0  # the tip's slope over its corners'
TOUCHING_MM = 2.2  # the model leaves about this much between fingers that touch
OFF_PEG_MM = 4.0


def exposure_fault(board: Grey) -> Reason | None:
    """For a board on which no hand was found."""
    dark, typical, bright, brightest = np.percentile(board[::4, ::4], (10, 50, 85, 99))
    if brightest < DARK:
        return Reason.TOO_DARK
    washed_out, skin_burnt_out = dark > BRIGHT, typical < BRIGHT < bright
    return Reason.TOO_BRIGHT if washed_out or skin_burnt_out else None


def runs_off_the_board(difference: Singles) -> bool:
    """Whether one thing crosses the board's border at some other place than its forearm."""
    _, blobs, statistics, _ = cv2.connectedComponentsWithStats(clear_foreground(difference))
    if len(statistics) < 2:
        return False
    border = np.concatenate([blobs[0], blobs[:, -1], blobs[-1, ::-1], blobs[::-1, 0]])
    crossing = border == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()
    return bool(np.count_nonzero(crossing & ~np.roll(crossing, 1)) > 1)


def fault(frame: Grey, survey: Survey) -> Reason | None:
    """The first thing wrong with a fitted hand; each test relies on those before it."""
    digits = list(survey.digits.values())
    tips = np.array([digit.tip.points[0, 0] for digit in digits])
    lengths = np.linalg.norm(tips - [digit.root for digit in digits], axis=1)
    caps = survey.outline[np.add.outer(landmarks.TIPS, np.arange(-2, 3))]
    if not (survey.in_view(tips).all() and survey.in_view(caps).all()):
        return Reason.OUT_OF_FRAME
    if not MIDDLE_FINGER_MM[0] < lengths[2] / survey.rig.pixels_per_mm < MIDDLE_FINGER_MM[1]:
        return Reason.WRONG_SIZE
    sides = np.concatenate([digit.sides.points for digit in digits])
    skin = _median_grey(frame, sides.mean(axis=1))
    if max(skin, _median_grey(frame, 1.3 * sides - 0.3 * sides[:, ::-1])) < DARK:
        return Reason.TOO_DARK
    if skin > BRIGHT:
        return Reason.TOO_BRIGHT
    shares = lengths / np.linalg.norm(np.diff(survey.palm.points[0], axis=0))
    if not ((LENGTH_SHARES[0] < shares) & (shares < LENGTH_SHARES[1])).all():
        return Reason.FINGERTIPS_HIDDEN
    side_softness = np.median(np.concatenate([digit.sides.softness for digit in digits]))
    tip_softness = np.median([digit.tip.softness for digit in digits])  # a smear along the hand
    if side_softness > MOST_SIDE_SOFTNESS or tip_softness > MOST_TIP_SOFTNESS:
        return Reason.BLURRED
    if not all(_is_whole(*each, survey) for each in survey.digits.items()):
        return Reason.FINGERTIPS_HIDDEN
    return None


def hints(survey: Survey) -> tuple[Hint, ...]:
    found = []
    gaps = np.array([survey.digits[finger].gaps_mm for finger in landmarks.FINGERS])
    if ((gaps < TOUCHING_MM).mean(axis=1) > 0.25).any():
        found.append(Hint.FINGERS_TOUCHING)
    for peg, tip in zip(np.array(survey.rig.pegs), landmarks.TIPS, strict=False):
        digit = survey.outline[tip - landmarks.RUNGS : tip + landmarks.RUNGS + 1]
        reach = np.linalg.norm(nearest_on(digit, peg[None]) - peg) / survey.rig.pixels_per_mm
        if reach - survey.rig.peg_diameter_mm / 2 > OFF_PEG_MM:
            return (*found, Hint.OFF_PEG)
    return tuple(found)


def _is_whole(name: str, digit: Digit, survey: Survey) -> bool:
    followed = survey.clear(digit.sides) & (digit.strays_mm < MOST_STRAY_MM)
    excused = survey.at_peg(digit.sides.points) | (digit.gaps_mm < TOUCHING_MM)
    share = (followed | excused).mean()
    # Where something covers a digit, it ends square, in an edge that no curve of skin softens.
    sharp_end = digit.tip.slopes.min() > SHARP_END * digit.corners.slopes.min()
    free = survey.free_corners(digit)
    squareness = digit.squareness[free].mean() if free.any() else 1.0
    cut = squareness > SQUARISH and sharp_end
    if name == "thumb":  # it may hook, or lie on its side
        plausible = share > LEAST_THUMB_FOLLOWED
    else:
        plausible = share > LEAST_FOLLOWED and squareness < SQUARE
    return bool(plausible and not cut and survey.clear(digit.tip).all())


def _median_grey(frame: Grey, pixels: Points) -> float:
    columns, rows = pixels.reshape(-1, 2).clip(0, np.subtract(frame.shape[::-1], 1)).astype(int).T
    return float(np.median(frame[rows, columns]))
