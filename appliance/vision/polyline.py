"""Distances along a chain of points."""

import numpy as np

from appliance.geometry.arrays import Floats, Points
from appliance.vision.kernel import kernel


def nearest_on(chain: Points, points: Points) -> Points:
    """For each point, the nearest one on the chain."""
    starts, spans = chain[:-1], np.diff(chain, axis=0)
    shares = ((points[:, None] - starts) * spans).sum(axis=-1) / (spans**2).sum(axis=-1)
    feet = starts + shares.clip(0, 1)[..., None] * spans
    nearest = ((feet - points[:, None]) ** 2).sum(axis=-1).argmin(axis=1)
    return np.asarray(feet[np.arange(len(points)), nearest])


@kernel
def subdivided(chain: Points) -> Points:
    """A curve through the same points, with one more between each two."""
    spans = chain[1:] - chain[:-1]
    lengths = np.hypot(spans[:, 0], spans[:, 1]) + 1e-6
    result = np.empty((2 * len(chain) - 1, 2))
    result[::2] = chain
    for span in range(len(spans)):
        before, after = max(span - 1, 0), min(span + 1, len(spans) - 1)
        bulge = lengths[before : after + 1].min() / 14
        turn = spans[before] / lengths[before] - spans[after] / lengths[after]
        result[2 * span + 1] = chain[span] + spans[span] / 2 + bulge * turn
    return result


@kernel
def smoothed(rows: Floats, deviation: float) -> Floats:
    """A Gaussian blur from row to row. It narrows towards the ends, which stay where they are."""
    taps = np.exp(-0.5 * (np.arange(int(2.5 * deviation) + 1) / deviation) ** 2)
    result = np.empty(rows.shape)
    for row in range(len(rows)):
        reach = min(len(taps) - 1, row, len(rows) - 1 - row)
        share = 1 / (2 * taps[: reach + 1].sum() - 1)
        for column in range(rows.shape[1]):
            result[row, column] = share * rows[row, column]
        for tap in range(1, reach + 1):
            for column in range(rows.shape[1]):
                pair = rows[row - tap, column] + rows[row + tap, column]
                result[row, column] += share * taps[tap] * pair
    return result
