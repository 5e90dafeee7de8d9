"""Reading an image between its pixels, and at coarser scales."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy import float32, int32, uint32, uint64
from numpy.typing import ArrayLike

from appliance.geometry.arrays import Complexes, Grey, Singles
from appliance.vision.kernel import inlined, kernel


@kernel
def read_profiles(image: Grey, starts: Complexes, steps: Complexes, samples: int) -> Singles:
    """Bilinear greys: a row for each sample, and a column for each profile.

    Past the image's border it reads the border's own grey, and at NaN the corner's.
    NEON cannot gather, so the loads have a loop of their own between two that vectorise.
    """
    count, (height, width) = len(starts), image.shape
    lines = np.empty((4, count), float32)
    for at in range(count):
        lines[0, at], lines[1, at] = starts[at].real, starts[at].imag
        lines[2, at], lines[3, at] = steps[at].real, steps[at].imag
    greys, pixels = np.empty((samples, count), float32), image.reshape(-1)
    across, down = np.empty(count, float32), np.empty(count, float32)
    cells = np.empty(count, uint32)  # each one's place in the image, and then its four greys
    for sample in range(samples):
        for at in range(count):
            column, across[at] = _cell(lines[0, at] + float32(sample) * lines[2, at], width)
            row, down[at] = _cell(lines[1, at] + float32(sample) * lines[3, at], height)
            cells[at] = row * width + column
        for at in range(count):
            above, below = uint64(cells[at]), uint64(cells[at]) + uint64(width)
            cells[at] = _pair(pixels, above) | _pair(pixels, below) << 16
        for at in range(count):
            upper, lower = _blend(cells[at], across[at]), _blend(cells[at] >> 16, across[at])
            greys[sample, at] = upper + (lower - upper) * down[at]
    return greys


@inlined
def _cell(place: float32, size: int) -> tuple[int32, float32]:
    place = min(place, float32(size - 1)) if place > 0 else float32(0)
    whole = np.floor(min(place, float32(size - 2)))
    return int32(whole), place - whole


@inlined
def _pair(pixels: Grey, first: uint64) -> uint32:
    return uint32(pixels[first] | pixels[first + uint64(1)] << 8)


@inlined
def _blend(pair: uint32, share: float32) -> float32:
    first, second = float32(int32(pair & 255)), float32(int32(pair >> 8 & 255))
    return first + (second - first) * share


class Octave(NamedTuple):
    """An image, with pixels about as large as the steps that it is read in."""

    image: Grey
    pixel: int  # the size of its pixels, in the frame's
    step: float  # in its own pixels


class Pyramid:
    """An image and its halvings, each made when it is first needed."""

    def __init__(self, image: Grey) -> None:
        self.image = _read_only(image)
        self._octaves = [self.image]

    def with_pixels_of(self, size: float) -> tuple[Grey, int]:
        """The octave whose pixels are nearest to `size` of the image's, and their true size."""
        wanted = round(math.log2(size)) if size > 1 else 0
        while len(self._octaves) <= wanted and min(self._octaves[-1].shape) >= 4:
            self._octaves.append(_read_only(cv2.pyrDown(self._octaves[-1])))
        octave = min(wanted, len(self._octaves) - 1)
        return self._octaves[octave], 1 << octave

    def for_steps_of(self, size: float) -> Octave:
        image, pixel = self.with_pixels_of(size)
        return Octave(image, pixel, size / pixel)


def _read_only(image: ArrayLike) -> Grey:
    """A camera's buffer may be, and kernels would be compiled again for a second kind of array."""
    view = np.ascontiguousarray(image, np.uint8).view()
    view.flags.writeable = False
    return view
