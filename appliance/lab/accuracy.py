"""The figures that a cross-validation yields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from appliance.lab.protocol import Scores
from appliance.lab.training import HeldOut

BENCHMARK_RATE = 0.001  # of false accepts: where methods are usually compared


@dataclass(frozen=True)
class Accuracy:
    genuine_attempts: int
    impostor_attempts: int
    place_again: float
    equal_error_rate: float
    false_rejects_at_benchmark: float  # with the threshold moved to give that many false accepts
    false_accepts: float  # at the threshold that each fold's training chose
    false_rejects: float

    @classmethod
    def of(cls, folds: Sequence[HeldOut], template_size: int | None = None) -> Self:
        each_fold = [Scores.of(fold.matcher, fold.samples, template_size) for fold in folds]
        scores = Scores.pooled(
            [part.over(fold.matcher.threshold) for part, fold in zip(each_fold, folds, strict=True)]
        )
        measured = sum(len(fold.samples) for fold in folds)
        return cls(
            genuine_attempts=len(scores.genuine),
            impostor_attempts=len(scores.impostor),
            place_again=1 - measured / sum(fold.photos for fold in folds),
            equal_error_rate=scores.equal_error_rate(),
            false_rejects_at_benchmark=scores.false_rejects(scores.threshold_for(BENCHMARK_RATE)),
            false_accepts=scores.false_accepts(1),
            false_rejects=scores.false_rejects(1),
        )
