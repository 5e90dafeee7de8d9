"""Names for the kinds of array that vision passes around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Grey: TypeAlias = NDArray[np.uint8]  # an 8-bit image, rows by columns
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int64]
Points: TypeAlias = NDArray[np.float64]  # the last axis is (x, y) or (x, y, z)
Complexes = NDArray[np.complex128]
