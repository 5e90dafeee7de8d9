"""Strokes, shapes and textures in millimetres, on a grey picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from appliance.geometry.arrays import Grey, Points, Singles

_FRACTION_BITS = 3


@dataclass(frozen=True)
class Canvas:
    shape: tuple[int, int]
    pixels_per_mm: float
    random: Generator

    def blank(self) -> Grey:
        return np.zeros(self.shape, np.uint8)

    def fill(self, picture: Grey, polygon: Points) -> Grey:
        cv2.fillPoly(picture, [_fixed(polygon)], 255, cv2.LINE_AA, _FRACTION_BITS)
        return picture

    def stroke(self, picture: Grey, chain: ArrayLike, grey: float, width_mm: float = 0) -> Grey:
        width = max(1, round(width_mm * self.pixels_per_mm))
        cv2.polylines(picture, [_fixed(chain)], False, grey, width, cv2.LINE_AA, _FRACTION_BITS)
        return picture

    def blurred(self, picture: Grey | Singles, mm: float) -> Singles:
        width = 2 * round(mm * self.pixels_per_mm) + 1
        return np.asarray(
            cv2.blur(cv2.blur(picture.astype(np.float32), (width, width)), (3, 3)), "f4"
        )

    def mottle(self, grain_mm: float, depth: float) -> Singles:
        """Smooth noise about zero."""
        cells = (2 + int(side / max(1.0, grain_mm * self.pixels_per_mm)) for side in self.shape)
        coarse = depth * self.random.standard_normal(tuple(cells), np.float32)
        return np.asarray(cv2.resize(coarse, self.shape[::-1]), np.float32)


def laid_over(under: Singles, over: Singles | float, cover: Grey) -> Singles:
    return np.asarray(under + (over - under) * (cover * np.float32(1 / 255)), np.float32)


def oval(centre: Points, first_axis: Points, second_axis: Points) -> Points:
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    return np.asarray(
        centre + np.outer(np.cos(angles), first_axis) + np.outer(np.sin(angles), second_axis)
    )


def _fixed(points: ArrayLike) -> np.ndarray:
    return np.rint(np.multiply(points, 1 << _FRACTION_BITS)).astype(np.int32)
