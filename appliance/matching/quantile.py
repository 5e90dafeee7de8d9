"""The lower tail of a weighted chi-squared distribution."""

import math
from statistics import NormalDist

import numpy as np

from appliance.vision.arrays import Floats


def lower_quantile(variances: Floats, probability: float) -> float:
    """The value under which a sum of squared normal variables falls with this small probability.

    Barndorff-Nielsen's saddlepoint approximation, read off along a grid of saddlepoints.
    """
    tilts = np.geomspace(1e3, 1e-2, 48) / variances.mean()
    shrinks = 1 + 2 * np.outer(tilts, variances)
    sums = (variances / shrinks).sum(axis=1)
    roots = np.sqrt(np.log(shrinks).sum(axis=1) - 2 * tilts * sums)
    curvatures = tilts * np.sqrt(2 * ((variances / shrinks) ** 2).sum(axis=1))
    scores = -roots - np.log(curvatures / roots) / roots
    return math.exp(np.interp(NormalDist().inv_cdf(probability), scores, np.log(sums)))
