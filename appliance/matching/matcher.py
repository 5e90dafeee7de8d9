"""Decides whether a hand is the one in a template.

The distance is weighted Euclidean, over logarithms of millimetres, in coordinates where both
a person's return visits and strangers vary independently. Those coordinates are worked out
for the measurements that both hands have, so nothing missing is ever guessed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from appliance.matching.distances import weighted_euclidean
from appliance.matching.template import Template, mean_of
from appliance.vision import scheme
from appliance.vision.arrays import Floats

OUTLINE = [index for name, index in scheme.INDEX.items() if name not in scheme.THICKNESSES]
THICKNESS = [scheme.INDEX[name] for name in scheme.THICKNESSES]
# The change that alone makes a distance of 1. Cautious, because no real side view was at hand.
THICKNESS_DEVIATIONS_MM = np.array([6.0, 9.0])
LEAST_SHARED = 24  # measurements
SPOILED_DEVIATIONS = 3.25
MOST_SPOILED = 8
UNIT_FALSE_ACCEPTS = 0.001
ENROLMENT_SLACK = 1.25  # of the threshold


@dataclass(frozen=True, eq=False)
class Matcher:
    """Each array is over the logarithms of the `OUTLINE` measurements."""

    mean: Floats
    covariance: Floats  # of everyone's hands
    revisit_covariance: Floats  # of a person's difference from their own template
    threshold: float

    def template(self, placements: Sequence[Floats]) -> Template:
        return Template.of([self.screened(each) for each in placements])

    def probe(self, snapshots: Sequence[Floats]) -> Floats:
        return mean_of([self.screened(each) for each in snapshots])

    def accepts(self, distance: float) -> bool:
        return distance < self.threshold

    def distance(self, template: Template, probe: Floats) -> float:
        """Scaled so that a stranger is as unlikely to come under 1 whatever is missing."""
        differences = np.log(probe[OUTLINE] / template.millimetres[OUTLINE])
        shared = np.flatnonzero(np.isfinite(differences))
        if len(shared) < LEAST_SHARED:
            return math.inf
        block = np.ix_(shared, shared)
        whiten = np.linalg.inv(np.linalg.cholesky(self.revisit_covariance[block]))
        # Two people differ by twice the population's covariance more than one person does.
        excess, axes = np.linalg.eigh(whiten @ (2 * self.covariance[block]) @ whiten.T)
        # An axis counts for less the less it tells strangers from return visits.
        deviations = np.sqrt(_rare_sum_of_squares(excess) * (1 + excess) / excess)
        thickness = probe[THICKNESS] - template.millimetres[THICKNESS]
        return weighted_euclidean(
            np.concatenate([whiten @ differences[shared] @ axes, thickness]),
            np.concatenate([deviations, THICKNESS_DEVIATIONS_MM]),
        )

    def screened(self, millimetres: Floats) -> Floats:
        """Drops what the rest of the same hand makes incredible: a ring, a plaster, a nail."""
        offsets = np.log(millimetres[OUTLINE]) - self.mean
        taken = np.flatnonzero(np.isfinite(offsets))
        result = millimetres.copy()
        for _ in range(min(MOST_SPOILED, len(taken))):
            precision = np.linalg.inv(self.covariance[np.ix_(taken, taken)])
            surprises = np.abs(precision @ offsets[taken]) / np.sqrt(precision.diagonal())
            worst = surprises.argmax()
            if surprises[worst] < SPOILED_DEVIATIONS:
                break
            result[OUTLINE[taken[worst]]] = np.nan
            taken = np.delete(taken, worst)
        return result

    def odd_one_out(self, placements: Sequence[Floats]) -> int | None:
        """The placement furthest from the rest, if it agrees with fewer than half of them."""
        hands = [self.template([each]) for each in placements]
        distances = np.sort([[self.distance(a, b.millimetres) for b in hands] for a in hands])
        typical = distances[:, len(hands) // 2]
        return int(typical.argmax()) if typical.max() > ENROLMENT_SLACK * self.threshold else None


def _rare_sum_of_squares(variances: Floats) -> float:
    """The `UNIT_FALSE_ACCEPTS` quantile of a sum of squared normal variables.

    Barndorff-Nielsen's saddlepoint approximation, read off along a grid of saddlepoints.
    """
    tilts = np.geomspace(1e3, 1e-2, 48) / variances.mean()
    shrinks = 1 + 2 * np.outer(tilts, variances)
    sums = (variances / shrinks).sum(axis=1)
    roots = np.sqrt(np.log(shrinks).sum(axis=1) - 2 * tilts * sums)
    curvatures = tilts * np.sqrt(2 * ((variances / shrinks) ** 2).sum(axis=1))
    scores = -roots - np.log(curvatures / roots) / roots
    return math.exp(np.interp(NormalDist().inv_cdf(UNIT_FALSE_ACCEPTS), scores, np.log(sums)))
