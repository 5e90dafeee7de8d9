"""First guesses at the outline, from how a frame differs from the empty board."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import cv2
import numpy as np

from appliance.vision import landmarks
from appliance.vision.aam.mesh import PALM
from appliance.vision.aam.model import ShapeModel
from appliance.vision.aam.shapes import (
    displacements,
    motions,
    similarity,
    transformed,
    untransformed,
)
from appliance.vision.arrays import Grey, Points, Singles
from appliance.vision.silhouette import Silhouette

FAINT = (9, 18)  # grey levels
FAINT_CLOSING_MM = 7
TIP_ERROR_MM, VALLEY_ERROR_MM = 2.0, 12.0  # pegs and touching fingers fill the valleys in
POSE_DEVIATIONS = (1.0, 1.0, 100.0, 100.0)  # scale, turn and shift are as good as free
MOST_GUESSES = 6  # from one silhouette


def starts(shape: ShapeModel, difference: Singles, pixels_per_mm: float) -> Iterator[Points]:
    """Outlines of either handedness, the likeliest first."""
    for mask in _masks(difference, pixels_per_mm):
        if silhouette := Silhouette.of(mask):
            guesses = sorted(_guesses(shape, silhouette), key=lambda guess: guess[0])
            yield from (outline for _, outline in guesses[:MOST_GUESSES])


def clear_foreground(difference: Singles, share: float = 1.0) -> Grey:
    """What stands out from the board by this share of Otsu's threshold, if anything does."""
    size = cv2.convertScaleAbs(difference)
    level, _ = cv2.threshold(size, 0, 1, cv2.THRESH_OTSU)
    return (size > max(share * level, FAINT[0])).view(np.uint8)


def _masks(difference: Singles, pixels_per_mm: float) -> Iterator[Grey]:
    yield clear_foreground(difference)
    yield clear_foreground(difference, share=0.5)  # deep creases can cut the first in pieces
    size = np.abs(difference)
    # Skin as grey as the board shows only its shaded rim, which closing fills in.
    width = 2 * round(FAINT_CLOSING_MM * pixels_per_mm / 2) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    for faint in FAINT:
        closed = cv2.morphologyEx((size > faint).view(np.uint8), cv2.MORPH_CLOSE, disc)
        yield np.asarray(closed, np.uint8)


def _guesses(shape: ShapeModel, silhouette: Silhouette) -> Iterator[tuple[float, Points]]:
    """Tries each way in which the tips could be digits: touching fingers show only one."""
    found = silhouette.contour[silhouette.tips_and_valleys()]
    count = min(len(silhouette.tips), len(landmarks.TIPS))
    for flip in (1, -1):
        ordered = found[::flip] * (flip, 1)
        for first in range(0, len(found) - 2 * count + 2, 2):
            for digits in combinations(range(len(landmarks.TIPS)), count):
                anchors = _anchors(digits, ordered[first:])
                anchors[PALM] = silhouette.palm_centre * (flip, 1)
                cost, outline = outline_through(shape, list(anchors), np.array([*anchors.values()]))
                yield cost, outline * (flip, 1)


def _anchors(digits: Sequence[int], tips_and_valleys: Points) -> dict[int, Points]:
    anchors = {landmarks.TIPS[digit]: tips_and_valleys[2 * at] for at, digit in enumerate(digits)}
    for at, (digit, following) in enumerate(pairwise(digits)):
        if digit == 0 or following == digit + 1:  # else there is no telling which valley it is
            anchors[landmarks.VALLEYS[digit]] = tips_and_valleys[2 * at + 1]
    return anchors


def outline_through(shape: ShapeModel, anchors: list[int], points: Points) -> tuple[float, Points]:
    """How unlikely a hand with its anchors at these points is, and its likeliest outline."""
    pose = similarity(shape.mean[anchors], points)
    offsets = (untransformed(points, *pose) - shape.mean[anchors]).ravel()
    variances = np.concatenate([POSE_DEVIATIONS, shape.deviations]) ** 2
    moves = motions(shape, len(shape.modes))[:, anchors].reshape(len(variances), -1)
    errors = np.where(np.isin(anchors, landmarks.TIPS), TIP_ERROR_MM, VALLEY_ERROR_MM).repeat(2)
    weighted = np.linalg.solve(moves.T * variances @ moves + np.diag(errors**2), offsets)
    mesh = shape.mean + displacements(shape, variances * (moves @ weighted))
    return float(offsets @ weighted), transformed(mesh[: landmarks.COUNT], *pose)
