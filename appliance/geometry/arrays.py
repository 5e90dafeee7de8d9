"""Names for the kinds of array that vision passes around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Grey: TypeAlias = NDArray[np.uint8]  # an 8-bit image, rows by columns
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int64]
Points: TypeAlias = NDArray[np.float64]  # the last axis is (x, y) or (x, y, z)
Complexes: TypeAlias = NDArray[np.complex128]  # points, as x + iy


def as_complex(points: Points) -> Complexes:
    """Each (x, y) as x + iy. To multiply by i is then `quarter_turn`."""
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def as_points(numbers: ArrayLike) -> Points:
    return np.array(numbers, complex, order="C")[..., None].view(float)
