"""Reading an image between its pixels, and at coarser scales."""

import math

import cv2
import numpy as np

from appliance.geometry.arrays import Grey
from appliance.vision.kernel import kernel


@kernel
def bilinear(image: Grey, x: float, y: float) -> float:
    """Past the image's border, the border's own grey. NaN reads the corner."""
    x = min(x, image.shape[1] - 1.001) if x > 0 else 0.0
    y = min(y, image.shape[0] - 1.001) if y > 0 else 0.0
    column, row = np.uint32(x), np.uint32(y)  # unsigned indices need no wrap-around test
    right, below = np.uint32(column + 1), np.uint32(row + 1)
    across, down = x - column, y - row
    upper = image[row, column] * (1 - across) + image[row, right] * across
    lower = image[below, column] * (1 - across) + image[below, right] * across
    return float(upper + (lower - upper) * down)


class Pyramid:
    """An image and its halvings, each made when it is first needed."""

    def __init__(self, image: Grey) -> None:
        self.image = np.ascontiguousarray(image)
        self._octaves = [self.image]

    def with_pixels_of(self, size: float) -> tuple[Grey, int]:
        """The octave whose pixels are nearest to `size` of the image's, and their true size."""
        wanted = round(math.log2(size)) if size > 1 else 0
        while len(self._octaves) <= wanted and min(self._octaves[-1].shape) >= 4:
            self._octaves.append(np.asarray(cv2.pyrDown(self._octaves[-1]), np.uint8))
        octave = min(wanted, len(self._octaves) - 1)
        return self._octaves[octave], 1 << octave
