"""Kernels for chains of points, each a complex number."""

import math
from typing import TypeVar

import numpy as np

from appliance.geometry.arrays import Complexes, Singles
from appliance.vision.kernel import inlined, kernel

Rows = TypeVar("Rows", Singles, Complexes)


@inlined
def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@inlined
def length(vector: complex) -> float:
    """`abs` guards against overflow, at three times the cost."""
    return math.sqrt(dot(vector, vector))


@inlined
def direction(vector: complex) -> complex:
    return vector * (1 / (length(vector) + 1e-12))


@kernel
def nearest_on(chain: Complexes, points: Complexes) -> Complexes:
    """For each point, the nearest one on the chain."""
    nearest = points.copy()
    for at, point in enumerate(points):
        least = math.inf
        for link in range(len(chain) - 1):
            span = chain[link + 1] - chain[link]
            share = dot(point - chain[link], span) / (dot(span, span) + 1e-12)
            foot = chain[link] + min(max(share, 0.0), 1.0) * span
            if dot(foot - point, foot - point) < least:
                least, nearest[at] = dot(foot - point, foot - point), foot
    return nearest


@kernel
def subdivided(chain: Complexes) -> Complexes:
    """A curve through the same points, with one more between each two."""
    result = np.full(2 * len(chain) - 1, chain[-1])
    for link in range(len(chain) - 1):
        first, last = max(link - 1, 0), min(link + 1, len(chain) - 2)
        before, after = chain[first + 1] - chain[first], chain[last + 1] - chain[last]
        span = chain[link + 1] - chain[link]
        bulge = min(length(before), length(span), length(after)) / 14
        result[2 * link] = chain[link]
        result[2 * link + 1] = (
            chain[link] + span / 2 + bulge * (direction(before) - direction(after))
        )
    return result


@kernel
def respaced(chain: Complexes, spacing: float) -> Complexes:
    """From 8 to 2,000 points along the chain, evenly and about this far apart."""
    along = np.zeros(len(chain))
    for at in range(1, len(chain)):
        along[at] = along[at - 1] + length(chain[at] - chain[at - 1])
    count = int(min(along[-1] / spacing, 2000.0)) if along[-1] > 8 * spacing else 8
    result, link = np.empty(count, np.complex128), 0
    for at in range(count):
        wanted = along[-1] * at / (count - 1)
        while link < len(chain) - 2 and along[link + 1] < wanted:
            link += 1
        share = (wanted - along[link]) / (along[link + 1] - along[link] + 1e-12)
        result[at] = chain[link] + share * (chain[link + 1] - chain[link])
    return result


@kernel
def smoothed(chain: Complexes, deviation: float) -> Complexes:
    return blurred_rows(chain.reshape(1, -1), deviation).reshape(-1)


@kernel
def blurred_rows(rows: Rows, deviation: float) -> Rows:
    """A Gaussian blur along each row. It narrows towards the ends, which stay as they are."""
    count = rows.shape[1]
    result, totals = rows.copy(), np.ones(count, np.float32)
    for reach in range(1, int(2.5 * deviation) + 1):
        weight = np.float32(math.exp(-0.5 * (reach / deviation) ** 2))
        for at in range(count - 2 * reach):
            totals[reach + at] += np.float32(2) * weight
        for row in range(len(rows)):
            inner, after = result[row, reach:], rows[row, 2 * reach :]
            for at in range(count - 2 * reach):
                inner[at] += weight * (rows[row, at] + after[at])
    for row in range(len(rows)):
        for at in range(count):
            result[row, at] *= np.float32(1) / totals[at]
    return result
