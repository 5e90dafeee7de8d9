"""The error rates of models on people whom they were not fitted on, with their uncertainty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import NamedTuple, Self

import numpy as np

from appliance.errors import HandgateError
from appliance.geometry.arrays import Indices
from appliance.lab.attempts import Attempt, attempts, ranks, scores_of
from appliance.lab.progress import Progress, unseen
from appliance.lab.scores import Scores
from appliance.lab.training import Trial
from appliance.matching.matcher import Matcher

RESAMPLES = 300
CONFIDENCE = 0.95
PLACE_AGAIN, RANK_ONE = "Place again", "Rank-1"
FALSE_ACCEPTS, FALSE_REJECTS = "False accepts at the threshold", "False rejects at the threshold"


class Estimate(NamedTuple):
    value: float
    least: float
    most: float

    @classmethod
    def of(cls, value: float, resampled: Sequence[float], independent: int) -> Self:
        """Resampling cannot invent an outcome that never came, so the bounds allow for that."""
        least, most = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
        unseen = 1 - (1 - CONFIDENCE) ** (1 / independent)
        return cls(value, min(float(least), 1 - unseen, value), max(float(most), unseen, value))

    def complement(self) -> Self:
        return type(self)(1 - self.value, 1 - self.most, 1 - self.least)


@dataclass(frozen=True)
class Accuracy:
    genuine: list[Attempt]
    impostor: list[Attempt]
    ranks: Indices  # of each genuine attempt
    refused: dict[str, list[bool]]  # for each person's photographs: "place again"

    @classmethod
    def of(
        cls,
        trials: Sequence[Trial],
        matcher_of: Callable[[Trial], Matcher] = Trial.matcher,
        template_size: int | None = None,
        progress: Progress = unseen,
    ) -> Self:
        genuine, impostor, ranked, refused = [], [], [], dict[str, list[bool]]()
        for trial in trials:
            matcher = matcher_of(trial)
            tried = list(attempts(matcher, trial.samples, template_size, progress))
            own = [each for each in tried if each.is_genuine]
            genuine += own
            impostor += [each for each in tried if not each.is_genuine]
            ranked += ranks(matcher, trial.samples, own)
            for photo, reading in trial.readings.items():
                refused.setdefault(photo.person, []).append(reading.reason is not None)
        if not (genuine and impostor):
            raise HandgateError(_why_no_rates(trials))
        return cls(genuine, impostor, np.array(ranked), refused)

    @cached_property
    def scores(self) -> Scores:
        return scores_of(self.genuine + self.impostor)

    @property
    def place_again(self) -> float:
        return self.estimates[PLACE_AGAIN].value

    @property
    def rank_one(self) -> float:
        return self.estimates[RANK_ONE].value

    @property
    def false_accepts(self) -> float:
        return self.estimates[FALSE_ACCEPTS].value

    @property
    def false_rejects(self) -> float:
        return self.estimates[FALSE_REJECTS].value

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """Intervals come from resampling people: one person's attempts are far from independent."""
        people = {person: index for index, person in enumerate(self.refused)}
        owners = np.array([people[each.claimed] for each in self.genuine])
        pairs = np.array(
            [(people[each.claimed], people[each.probe.person]) for each in self.impostor]
        )
        refusals = np.array([(sum(each), len(each)) for each in self.refused.values()])

        let_in = np.array([each.accepted for each in self.impostor])
        kept_out = np.array([not each.accepted for each in self.genuine])

        def rates(copies: Indices) -> list[float]:
            own, other = copies[owners], copies[pairs].prod(axis=1)
            if not (own.any() and other.any()):
                return rates(np.ones_like(copies))
            scores = Scores(self.scores.genuine.repeat(own), self.scores.impostor.repeat(other))
            return [
                np.divide(*copies @ refusals),
                scores.equal_error_rate(),
                scores.false_rejects_at(),
                np.average(self.ranks > 1, weights=own),
                np.average(let_in, weights=other),
                np.average(kept_out, weights=own),
            ]

        draws = np.random.default_rng(0).multinomial(
            len(people), np.full(len(people), 1 / len(people)), RESAMPLES
        )
        returning, strangers = len(set(owners)), len(np.unique(np.sort(pairs), axis=0))
        independent = (len(people), returning, returning, returning, strangers, returning)
        columns = zip(
            rates(np.ones(len(people), np.int64)),
            zip(*map(rates, draws), strict=True),
            independent,
            strict=True,
        )
        refused, equal, benchmark, outranked, accepts, rejects = (
            Estimate.of(*each) for each in columns
        )
        return {
            PLACE_AGAIN: refused,
            "Equal error rate": equal,
            "False rejects at 0.1% false accepts": benchmark,
            RANK_ONE: outranked.complement(),
            FALSE_ACCEPTS: accepts,
            FALSE_REJECTS: rejects,
        }


def _why_no_rates(trials: Sequence[Trial]) -> str:
    reasons = [each.reason for trial in trials for each in trial.readings.values() if each.reason]
    need = "error rates need two people, one of them measured in two sittings"
    if not reasons:
        return f"{need}, and the manifest lacks that"
    return (
        f"{need}, but {len(reasons)} photographs were not measured, most for '{mode(reasons)}'."
        " If they show good hands, check the rig's scale"
    )
