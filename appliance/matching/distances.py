"""Jain's four distances (his equations 1 to 4). Missing measurements are left out."""

import math

import numpy as np

from appliance.geometry.arrays import Floats


def absolute(differences: Floats) -> float:
    return float(np.nansum(np.abs(differences)))


def weighted_absolute(differences: Floats, deviations: Floats) -> float:
    return absolute(differences / deviations)


def euclidean(differences: Floats) -> float:
    taken = differences[~np.isnan(differences)]
    return math.sqrt(taken @ taken)


def weighted_euclidean(differences: Floats, deviations: Floats) -> float:
    return euclidean(differences / deviations)
