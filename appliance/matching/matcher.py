"""Decides whether a hand is the one in a template.

The distance is weighted Euclidean, over logarithms of millimetres, in coordinates where both
a person's return visits and strangers vary independently. Those coordinates are worked out
for the measurements that both hands have, so nothing missing is ever guessed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from appliance.matching.distances import weighted_euclidean
from appliance.matching.quantile import lower_quantile
from appliance.matching.template import Template, mean_of
from appliance.vision.arrays import Floats
from appliance.vision.scheme import SIDE_VIEW, TOP_VIEW

# The change that alone makes a distance of 1. Cautious, because no real side view was at hand.
THICKNESS_DEVIATIONS_MM = np.array([4.0, 6.0])
LEAST_SHARED = 24  # measurements
SPOILED_DEVIATIONS = 3.25
MOST_SPOILED = 8
# Of Gaussian strangers, this share come under a distance of 1. Real hands are far more alike:
# the depth is the one at which their false accepts stay level as measurements go missing.
UNIT_PROBABILITY = 1e-9
ENROLMENT_SLACK = 1.25  # of the threshold


@dataclass(frozen=True, eq=False)
class Matcher:
    """Each array is over the logarithms of the `TOP_VIEW` measurements."""

    mean: Floats
    covariance: Floats  # of everyone's hands
    revisit_covariance: Floats  # of a person's difference from their own template
    threshold: float

    def probe(self, snapshots: Sequence[Floats]) -> Floats:
        return mean_of([self.screened(each) for each in snapshots])

    def accepts(self, distance: float) -> bool:
        return distance < self.threshold

    def distance(self, template: Template, probe: Floats) -> float:
        """Scaled so that strangers come about as near whatever is missing."""
        differences = np.log(probe[TOP_VIEW] / template.millimetres[TOP_VIEW])
        shared = np.flatnonzero(np.isfinite(differences))
        if len(shared) < LEAST_SHARED:
            return math.inf
        block = np.ix_(shared, shared)
        whiten = np.linalg.inv(np.linalg.cholesky(self.revisit_covariance[block]))
        # Two people differ by twice the population's covariance more than one person does.
        excess, axes = np.linalg.eigh(whiten @ (2 * self.covariance[block]) @ whiten.T)
        # An axis counts for less the less it tells strangers from return visits.
        deviations = np.sqrt(lower_quantile(excess, UNIT_PROBABILITY) * (1 + excess) / excess)
        thickness = probe[SIDE_VIEW] - template.millimetres[SIDE_VIEW]
        return weighted_euclidean(
            np.concatenate([whiten @ differences[shared] @ axes, thickness]),
            np.concatenate([deviations, THICKNESS_DEVIATIONS_MM]),
        )

    def screened(self, millimetres: Floats) -> Floats:
        """Drops what the rest of the same hand makes incredible: a ring, a plaster, a nail."""
        offsets = np.log(millimetres[TOP_VIEW]) - self.mean
        taken = np.flatnonzero(np.isfinite(offsets))
        result = millimetres.copy()
        for _ in range(min(MOST_SPOILED, len(taken))):
            precision = np.linalg.inv(self.covariance[np.ix_(taken, taken)])
            surprises = np.abs(precision @ offsets[taken]) / np.sqrt(precision.diagonal())
            worst = surprises.argmax()
            if surprises[worst] < SPOILED_DEVIATIONS:
                break
            result[TOP_VIEW[taken[worst]]] = np.nan
            taken = np.delete(taken, worst)
        return result

    def agreeing(self, placements: Sequence[Floats]) -> list[int]:
        """Which to keep: the furthest goes until each agrees with half of the others."""
        distances = np.zeros((len(placements),) * 2)
        for (a, first), (b, second) in combinations(enumerate(placements), 2):
            distances[a, b] = distances[b, a] = self.distance(Template(first, 1), second)
        kept = list(range(len(placements)))
        while kept:
            typical = np.sort(distances[np.ix_(kept, kept)])[:, len(kept) // 2]
            if typical.max() <= ENROLMENT_SLACK * self.threshold:
                break
            del kept[np.flatnonzero(typical == typical.max())[-1]]
        return kept
