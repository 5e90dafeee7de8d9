"""The board's part of a frame, at about a pixel to the millimetre: small enough to search."""

from dataclasses import dataclass
from typing import Self

from appliance.geometry.arrays import Grey, Points
from appliance.geometry.rig import Box
from appliance.vision.sampling import Pyramid


@dataclass(frozen=True)
class BoardImage:
    greys: Grey
    pixels_per_mm: float
    pixel: int  # the size of one of its pixels, in the frame's
    corner: tuple[int, int]  # in its own pixels

    @classmethod
    def of(cls, pyramid: Pyramid, box: Box, pixels_per_mm: float) -> Self:
        image, pixel = pyramid.with_pixels_of(pixels_per_mm)
        left, top = (-(-side // pixel) for side in box[:2])
        right, bottom = (-(-side // pixel) for side in box[2:])
        return cls(image[top:bottom, left:right], pixels_per_mm / pixel, pixel, (left, top))

    def in_frame(self, points: Points) -> Points:
        return (points + self.corner) * self.pixel
