"""The triangles that carry the piecewise affine warp.

The vertices are the outline's landmarks, one point inside each fingertip and one inside the
palm. The inner ones keep the triangles plump, so that they extend well past the outline.
"""

from itertools import pairwise

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Indices, Points

_PALM_RIM = [0, 1, 11, 12, 22, 32, 42, 52, 53, 54, 55]
PALM = landmarks.COUNT + len(landmarks.TIPS)


def vertices(outline: Points) -> Points:
    return np.concatenate([outline, _INNER_SHARES @ outline])


def _inner_shares() -> Floats:
    groups = [*([tip - 2, tip + 2] for tip in landmarks.TIPS), _PALM_RIM]
    return np.array([np.isin(range(landmarks.COUNT), group) / len(group) for group in groups])


def _triangles() -> Indices:
    triangles = [(a, b, PALM) for a, b in pairwise([*_PALM_RIM, _PALM_RIM[0]])]
    for inner, tip in enumerate(landmarks.TIPS, landmarks.COUNT):
        triangles += [(a, b, inner) for a, b in pairwise([*range(tip - 3, tip + 4), tip - 3])]
        for rung in range(3, landmarks.RUNGS):
            triangles.append((tip - rung - 1, tip - rung, tip + rung))
            triangles.append((tip + rung, tip + rung + 1, tip - rung - 1))
    return np.array(triangles)


TRIANGLES, _INNER_SHARES = _triangles(), _inner_shares()
# Row i starts with the outline's edge from landmark i to landmark i + 1.
OUTLINE_TRIANGLES = np.array(
    sorted([a, b, c] for a, b, c in TRIANGLES.tolist() if b == a + 1 < landmarks.COUNT)
)
