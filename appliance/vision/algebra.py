"""Small matrices and order statistics, for kernels. Numba's own algebra would need SciPy."""

import math
from typing import TypeVar

import numpy as np

from appliance.geometry.arrays import Floats, Singles
from appliance.vision.kernel import kernel

Array = TypeVar("Array", Floats, Singles)


@kernel
def product(matrix: Floats | Singles, vector: Floats | Singles) -> Floats:
    result = np.empty(len(matrix))
    for row in range(len(matrix)):
        total = matrix.dtype.type(0)
        for column in range(len(vector)):
            total += matrix[row, column] * vector[column]
        result[row] = total
    return result


@kernel
def combined(rows: Array, weights: Floats) -> Array:
    """The weighted sum of as many rows as there are weights."""
    result = np.zeros(rows.shape[1], rows.dtype)
    for row in range(len(weights)):
        weight = rows.dtype.type(weights[row])
        for column in range(len(result)):
            result[column] += weight * rows[row, column]
    return result


@kernel
def add_products(matrix: Floats, rows: Floats, weights: Floats) -> None:
    """Adds `rows * weights @ rows.T` to the lower triangle."""
    weighted = np.empty(len(weights))
    for row in range(len(rows)):
        for at in range(len(weights)):
            weighted[at] = rows[row, at] * weights[at]
        for column in range(row + 1):
            total = 0.0
            for at in range(len(weights)):
                total += weighted[at] * rows[column, at]
            matrix[row, column] += total


@kernel
def solved(lower: Floats, vector: Floats) -> Floats:
    """By Cholesky's method, from the lower triangle of a positive matrix, which it overwrites."""
    result = vector.copy()
    for row in range(len(lower)):
        for column in range(row + 1):
            rest = lower[row, column]
            for at in range(column):
                rest -= lower[row, at] * lower[column, at]
            if column < row:
                lower[row, column] = rest * lower[column, column]
                result[row] -= lower[row, column] * result[column]
            else:
                lower[row, row] = 1 / math.sqrt(max(rest, 1e-12))
        result[row] *= lower[row, row]
    for row in range(len(lower) - 1, -1, -1):
        result[row] *= lower[row, row]
        for column in range(row):
            result[column] -= lower[row, column] * result[row]
    return result


@kernel
def quantile(values: Floats, share: float) -> float:
    """As NumPy's, which takes ten times as long on a few hundred."""
    place = share * (len(values) - 1)
    rank = int(place)
    parted = np.partition(values, rank)
    if rank == place:
        return float(parted[rank])
    return float(parted[rank] + (place - rank) * (parted[rank + 1 :].min() - parted[rank]))
