"""Directions, and distances along a chain of points."""

import numpy as np
from numpy.typing import ArrayLike

from appliance.geometry.arrays import Floats, Points


def arc_lengths(chain: Points) -> Floats:
    """How far along the chain each of its points lies."""
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(chain, axis=0), axis=1))])


def points_at(chain: Points, distances: ArrayLike) -> Points:
    along, wanted = arc_lengths(chain), np.asarray(distances, float)
    return np.stack([np.interp(wanted, along, axis) for axis in chain.T], axis=-1)


def unit(vectors: Points) -> Points:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths


def quarter_turn(vectors: Points) -> Points:
    return vectors[..., ::-1] * (-1, 1)


def mean_distance(first: Points, second: Points) -> float:
    return float(np.hypot(*(first - second).T).sum()) / len(first)
