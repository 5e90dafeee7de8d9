"""How far apart two hands are, and how unusual they are, by what is known of hands at large.

Both are weighted Euclidean lengths, in coordinates along which a person's return visits and
strangers' hands each vary independently.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from appliance.geometry.arrays import Floats, Indices
from appliance.geometry.scheme import TOP_VIEW
from appliance.matching.distances import weighted_euclidean

SPOILED_DEVIATIONS = 2.75
MOST_SPOILED = 20


class Comparison(NamedTuple):
    """Over the measurements that both hands have. For strangers the first two are alike."""

    difference: float  # squared
    rarity: float  # the squared distance of the two from the average hand
    shared: float  # the share of the scheme's measurements


class _Space:
    """Weighted coordinates, for offsets in millimetres that may have gaps."""

    def __init__(self, axes: Floats, deviations: Floats, spread: Floats) -> None:
        self.axes, self.deviations = axes, deviations
        self._form = axes / deviations**2 @ axes.T
        self._usual = float(np.sum(self._form * spread))
        self._usual_losses = self._form @ spread @ self._form

    def squared_length(self, offsets: Floats, gaps: Indices) -> float:
        """Over its usual value. Each gap takes the value that counts least: nothing is guessed."""
        rows = self._form.take(gaps, axis=0)
        inverse = np.linalg.inv(rows.take(gaps, axis=1))
        filled = offsets.copy()
        filled[gaps] = 0
        filled[gaps] = -(inverse @ (rows @ filled))
        losses = self._usual_losses.take(gaps, axis=0).take(gaps, axis=1)
        usual = self._usual - np.vdot(inverse, losses)
        return float(weighted_euclidean(filled @ self.axes, self.deviations) ** 2 / usual)


@dataclass(frozen=True, eq=False)
class Weights:
    """Each array is over the `TOP_VIEW` measurements, in millimetres."""

    mean: Floats
    covariance: Floats  # of everyone's hands
    revisit_covariance: Floats  # of a person's difference from their own template

    def compare(self, first: Floats, second: Floats) -> Comparison:
        first, second = first[TOP_VIEW], second[TOP_VIEW]
        gaps = np.flatnonzero(np.isnan(first + second))
        if len(gaps) == len(first):
            return Comparison(np.inf, 1.0, 0.0)
        differences, rarities = self._spaces
        return Comparison(
            differences.squared_length(first - second, gaps),
            rarities.squared_length(first + second - 2 * self.mean, gaps),
            1 - len(gaps) / len(first),
        )

    def coordinates(self, hands: Floats) -> Floats:
        """A row for each hand, the most telling first. Good for a shortlist, not a decision:
        each gap is filled from the rest of its hand."""
        offsets, differences = hands[:, TOP_VIEW] - self.mean, self._spaces[0]
        missing = np.isnan(offsets)
        offsets[missing] = 0
        pulls, counts = offsets @ self._precision, missing.sum(axis=1)
        for count in set(counts.tolist()) - {0}:  # hands with as many gaps are solved together
            rows = np.flatnonzero(counts == count)[:, None]
            gaps = missing[rows[:, 0]].nonzero()[1].reshape(-1, count)
            among_gaps = self._precision[gaps[:, :, None], gaps[:, None]]
            offsets[rows, gaps] = -np.linalg.solve(among_gaps, pulls[rows, gaps, None])[..., 0]
        return np.asarray((offsets @ differences.axes / differences.deviations)[:, ::-1])

    def screened(self, millimetres: Floats) -> Floats:
        """Drops what the rest of the same hand makes incredible: a ring, a plaster, a nail."""
        offsets = millimetres[TOP_VIEW] - self.mean
        dropped, precision = np.isnan(offsets), self._precision
        rows = precision[dropped]
        precision = precision - rows.T @ np.linalg.solve(rows[:, dropped], rows)
        offsets[dropped] = 0
        for _ in range(MOST_SPOILED):
            surprises = (precision @ offsets) ** 2 / np.where(dropped, np.inf, precision.diagonal())
            worst = surprises.argmax()
            if surprises[worst] < SPOILED_DEVIATIONS**2:
                break
            dropped[worst] = True
            precision -= np.outer(precision[worst], precision[worst] / precision[worst, worst])
        result = millimetres.copy()
        result[TOP_VIEW[dropped]] = np.nan
        return result

    @cached_property
    def _precision(self) -> Floats:
        return np.asarray(np.linalg.inv(self.covariance), float)

    @cached_property
    def _spaces(self) -> tuple[_Space, _Space]:
        whiten = np.linalg.inv(np.linalg.cholesky(self.revisit_covariance))
        strangers = 2 * self.covariance  # of the difference between two, and of their sum
        excess, turn = np.linalg.eigh(whiten @ strangers @ whiten.T)
        # An axis counts for less the less it tells strangers from return visits.
        axes, deviations = whiten.T @ turn, 1 + 1 / excess
        return (
            _Space(axes, deviations, strangers),
            _Space(axes, deviations * np.sqrt(1 + excess), strangers),
        )
