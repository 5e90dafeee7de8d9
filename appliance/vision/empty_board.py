"""What the board would look like with no hand on it, guessed from a single frame."""

import cv2
import numpy as np

from appliance.geometry.arrays import Floats, Grey, Singles
from appliance.vision.algebra import quantile, solved

GRID = (32, 24)
ROUNDS = 6
_RIDGE = 1e-6 * np.eye(6)  # for a board seen only along a line


def _surface_terms() -> Floats:
    x, y = np.meshgrid(np.linspace(-1, 1, GRID[0]), np.linspace(-1, 1, GRID[1]))
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y]).reshape(6, -1)


_TERMS = _surface_terms()
_RIM = np.abs(_TERMS[1:3]).max(axis=0) > 0.85


def guess_empty_board(frame: Grey) -> Singles:
    """A smooth surface that starts from the frame's rim and takes in whatever agrees with it."""
    greys = cv2.resize(frame, GRID, interpolation=cv2.INTER_AREA).ravel().astype(float)
    board = _RIM & (np.abs(greys - np.sort(greys[_RIM])[_RIM.sum() // 2]) < 35)
    for _ in range(ROUNDS):
        terms = _TERMS * board
        surface = solved(terms @ _TERMS.T + _RIDGE, terms @ greys) @ _TERMS
        misfit = np.abs(greys - surface)
        board = misfit <= max(3, 3.5 * quantile(misfit[board], 0.5))
    coarse = surface.reshape(GRID[::-1]).astype(np.float32)
    return np.asarray(cv2.resize(coarse, frame.shape[::-1]), np.float32)
