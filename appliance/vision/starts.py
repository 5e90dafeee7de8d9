"""First guesses at the outline, from how a frame differs from the empty board."""

from collections.abc import Iterator

import cv2
import numpy as np

from appliance.vision import landmarks
from appliance.vision.aam.model import ShapeModel
from appliance.vision.aam.shapes import (
    deformed,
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
SPREADS = (0.0, -1.5, 1.5)  # deviations of the first mode
MOST_GUESSES = 4  # from one silhouette's tips


def starts(shape: ShapeModel, difference: Singles, pixels_per_mm: float) -> Iterator[Points]:
    """Outlines of either handedness, the likeliest first."""
    silhouettes = []
    for mask in _masks(difference, pixels_per_mm):
        if silhouette := Silhouette.of(mask):
            silhouettes.append(silhouette)
            yield from _through_every_tip(shape, silhouette)
    for silhouette in silhouettes:
        yield from _through_longest_finger(shape, silhouette)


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


def _through_every_tip(shape: ShapeModel, silhouette: Silhouette) -> list[Points]:
    """Tries each run of tips as the five digits, or as the fingers beside a hidden thumb."""
    found = silhouette.contour[silhouette.tips_and_valleys()]
    guesses = []
    for anchors in (landmarks.TIPS_AND_VALLEYS, landmarks.TIPS_AND_VALLEYS[2:]):
        for first in range(0, len(found) - len(anchors) + 1, 2):
            run = found[first : first + len(anchors)]
            guesses.append(outline_through(shape, anchors, run))
            cost, flipped = outline_through(shape, anchors, run[::-1] * (-1, 1))
            guesses.append((cost, flipped * (-1, 1)))
        if guesses:
            break
    return [outline for _, outline in sorted(guesses, key=lambda guess: guess[0])[:MOST_GUESSES]]


def outline_through(shape: ShapeModel, anchors: list[int], points: Points) -> tuple[float, Points]:
    """How unlikely a hand with its anchors at these points is, and its likeliest outline."""
    points = np.ascontiguousarray(points)
    pose = similarity(shape.mean[anchors], points)
    offsets = (untransformed(points, *pose) - shape.mean[anchors]).ravel()
    variances = np.concatenate([POSE_DEVIATIONS, shape.deviations]) ** 2
    moves = motions(shape, len(shape.modes))[:, anchors].reshape(len(variances), -1)
    errors = np.where(np.isin(anchors, landmarks.TIPS), TIP_ERROR_MM, VALLEY_ERROR_MM).repeat(2)
    weighted = np.linalg.solve(moves.T * variances @ moves + np.diag(errors**2), offsets)
    mesh = shape.mean + displacements(shape, variances * (moves @ weighted))
    return float(offsets @ weighted), transformed(mesh[: landmarks.COUNT], *pose)


def _through_longest_finger(shape: ShapeModel, silhouette: Silhouette) -> Iterator[Points]:
    """For fingers that touch: the palm and the farthest tip are all that can be told."""
    tips = silhouette.contour[silhouette.tips]
    farthest = tips[np.linalg.norm(tips - silhouette.palm_centre, axis=1).argmax()]
    target = np.array([silhouette.palm_centre, farthest])
    for spread in SPREADS:
        mesh = deformed(shape, spread * shape.deviations[:1])
        palm = mesh[[0, 12, 22, 42, 52, 55]].mean(axis=0)
        for flip in ((1, 1), (-1, 1)):
            source = np.array([palm, mesh[landmarks.TIP["middle"]]]) * flip
            yield transformed(mesh[: landmarks.COUNT] * flip, *similarity(source, target))
