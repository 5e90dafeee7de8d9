"""Model-made labels for colour photographs that come without any.

Colour is used here and nowhere else: it separates skin from pegs, cloth and shadow.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from appliance.errors import HandgateError
from appliance.lab.photo_sets import Photo
from appliance.vision import landmarks
from appliance.vision.arrays import Floats, Grey, Points
from appliance.vision.polyline import arc_lengths, points_at, quarter_turn, unit
from appliance.vision.silhouette import Silhouette

MOST_DISPROPORTION = 1.4  # past this a ring has cut a finger off, or two have merged


def label(photos: Sequence[Photo], examples: Sequence[Points]) -> list[Photo]:
    """The photos that show five separate digits, with points spaced as the examples' are."""
    spacing = np.mean([arc_lengths(example) for example in examples], axis=0)
    outlines = [_outline(photo, spacing) for photo in photos]
    return [
        replace(photo, outline=outline)
        for photo, outline in zip(photos, outlines, strict=True)
        if outline is not None
    ]


def _outline(photo: Photo, spacing: Floats) -> Points | None:
    silhouette = Silhouette.of(skin_mask(photo))
    if silhouette is None or len(silhouette.tips) != len(landmarks.DIGITS):
        return None
    contour, anchors = _smoothed(silhouette.contour), silhouette.tips_and_valleys()
    spans = np.linalg.norm(np.diff(contour[silhouette.tips], axis=0), axis=1)
    if spans[-1] > spans[0]:  # the thumb stands apart, and must come first
        contour, anchors = contour[::-1], len(contour) - 1 - anchors[::-1]
    along = arc_lengths(contour)
    anchored = along[anchors]
    anchored[::2] = [_apex(contour, tip, silhouette.palm_radius) for tip in anchored[::2]]
    proportions = np.diff(anchored) / np.diff(spacing[landmarks.TIPS_AND_VALLEYS])
    proportions = proportions[1:]  # how much of the thumb stands clear depends on its pose
    if np.abs(np.log(proportions / np.median(proportions))).max() > np.log(MOST_DISPROPORTION):
        return None
    return points_at(contour, _spread(anchored, spacing))


def skin_mask(photo: Photo) -> Grey:
    colour = cv2.imread(str(photo.path), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if colour is None:
        raise HandgateError(f"cannot read {photo.path} as an image")
    redness = cv2.GaussianBlur(cv2.subtract(colour[..., 2], colour[..., 1]), (0, 0), 1.0)
    return np.asarray(cv2.threshold(redness, 0, 1, cv2.THRESH_OTSU)[1], np.uint8)


def _smoothed(contour: Points) -> Points:
    """A staircase of pixels is longer on a diagonal, which would shift the points."""
    return np.asarray(cv2.blur(contour, (1, 7)), float)


def _apex(contour: Points, near: float, palm_radius: float) -> float:
    """How far along the contour the digit's own axis leaves it."""
    sides = points_at(contour, near + np.outer((0.45, 1.0), (-1, 1)) * palm_radius)
    distal, proximal = sides.mean(axis=1)
    candidates = near + np.linspace(-0.25, 0.25, 51) * palm_radius
    off_axis = (points_at(contour, candidates) - distal) @ quarter_turn(unit(distal - proximal))
    return float(candidates[np.abs(off_axis).argmin()])


def _spread(anchored: Floats, spacing: Floats) -> Floats:
    """Every point's distance along the contour, from those of the tips and valleys."""
    typical = spacing[landmarks.TIPS_AND_VALLEYS]
    size = (anchored[-1] - anchored[2]) / (typical[-1] - typical[2])  # the fingers'
    first = anchored[0] - size * typical[0]
    last = anchored[-1] + size * (spacing[-1] - typical[-1])
    return np.asarray(np.interp(spacing, [0, *typical, spacing[-1]], [first, *anchored, last]))
