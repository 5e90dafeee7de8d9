"""The square of a frame that the locator's network is shown."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Points, Singles
from appliance.geometry.polyline import quarter_turn, unit
from appliance.vision.sampling import Pyramid

SIDE = 128  # pixels
CELL = 4  # pixels to each cell of the network's answer
CELLS = SIDE // CELL
MARGIN = 1.22  # of the hand's extent
LEAST_CONTRAST = 3.0  # grey levels; noise is not stretched into a picture
_MIDDLE = (SIDE - 1) / 2


@dataclass(frozen=True)
class Window:
    centre: Points  # in the frame
    axes: Floats  # rows: one of the window's pixels rightwards, and one downwards

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> Self:
        return cls((np.array(shape[::-1]) - 1) / 2, np.eye(2) * max(shape) / SIDE)

    @classmethod
    def upright(cls, outline: Points) -> Self:
        """With the fingers at the top, and the thumb always on the same side."""
        down = unit(
            outline[landmarks.WRIST].mean(axis=0) - outline[landmarks.TIPS[1:]].mean(axis=0)
        )
        axes = np.array([quarter_turn(down) * (1 if landmarks.is_flipped(outline) else -1), down])
        turned = outline @ axes.T
        centre = (turned.min(axis=0) + turned.max(axis=0)) / 2 @ axes
        return cls(centre, axes * MARGIN * max(np.ptp(turned, axis=0).max(), 1) / SIDE)

    @property
    def pixel(self) -> float:
        """The size of one of its pixels, in the frame's."""
        return float(np.linalg.norm(self.axes[0]))

    def to_frame(self, points: Points) -> Points:
        return np.asarray(self.centre + (points - _MIDDLE) @ self.axes)

    def from_frame(self, points: Points) -> Points:
        return np.asarray((points - self.centre) @ np.linalg.inv(self.axes) + _MIDDLE)

    def cut(self, pyramid: Pyramid) -> Singles:
        """Standardised greys; zero past the frame's border."""
        image, pixel = pyramid.with_pixels_of(0.85 * self.pixel)
        to_image = np.column_stack([self.axes.T, self.to_frame(np.zeros(2))]) / pixel
        mean, deviation = (each.item() for each in cv2.meanStdDev(image))
        greys = (image - np.float32(mean)) / np.float32(deviation + LEAST_CONTRAST)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(greys, to_image, (SIDE, SIDE), flags=flags), np.float32)
