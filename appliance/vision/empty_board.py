"""What the board would look like with no hand on it, guessed from a single frame."""

import cv2
import numpy as np

from appliance.geometry.arrays import Floats, Grey, Singles

GRID = (32, 24)
ROUNDS = 6


def _surface_terms() -> Floats:
    x, y = np.meshgrid(np.linspace(-1, 1, GRID[0]), np.linspace(-1, 1, GRID[1]))
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1).reshape(-1, 6)


_TERMS = _surface_terms()
_RIM = np.abs(_TERMS[:, 1:3]).max(axis=1) > 0.85


def guess_empty_board(frame: Grey) -> Singles:
    """A smooth surface that starts from the frame's rim and takes in whatever agrees with it."""
    greys = cv2.resize(frame, GRID, interpolation=cv2.INTER_AREA).ravel().astype(float)
    board = _RIM & (np.abs(greys - np.sort(greys[_RIM])[_RIM.sum() // 2]) < 35)
    for _ in range(ROUNDS):
        terms = _TERMS[board]
        surface = _TERMS @ np.linalg.lstsq(terms.T @ terms, greys[board] @ terms)[0]
        misfit = np.abs(greys - surface)
        board = misfit <= max(3, 3.5 * np.median(misfit[board]))
    coarse = surface.reshape(GRID[::-1]).astype(np.float32)
    return np.asarray(cv2.resize(coarse, frame.shape[::-1]), np.float32)
