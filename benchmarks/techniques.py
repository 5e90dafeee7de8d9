"""What each part of measuring and matching contributes: the error rates without it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Floats
from appliance.lab.attempts import attempts, scores_of
from appliance.lab.protocol import Sample, without
from appliance.lab.training import Trial, read_all
from appliance.lab.weight_training import train_weights
from appliance.matching.matcher import Gate, Matcher
from appliance.matching.weights import Comparison, Weights
from appliance.vision.aam.fitter import fit
from appliance.vision.contour import PASSES
from appliance.vision.locator import Locator


class Unscreened(Weights):
    def screened(self, millimetres: Floats) -> Floats:
        return millimetres


class Plain(Gate):
    """Leaving a measurement out for everyone needs no allowance for gaps."""

    def distance(self, comparison: Comparison) -> float:
        return super().distance(comparison._replace(shared=1.0))


class NoRarity(Plain):
    def distance(self, comparison: Comparison) -> float:
        return super().distance(comparison._replace(rarity=1.0))


def diagonal(weights: Weights) -> Weights:
    spreads = (weights.covariance, weights.revisit_covariance)
    return Weights(weights.mean, *(np.diag(each.diagonal()) for each in spreads))


def named(*parts: str) -> list[str]:
    return [name for name in scheme.DETAILS if any(part in name for part in parts)]


MEASUREMENTS = {
    "Nothing": [],
    "All but the papers' 28 measurements": scheme.DETAILS,
    "Dense widths": named("_width_"),
    "Bends": named("_bend_"),
    "Fingertip shapes": named("_3mm", "_5mm"),
    "Webs and the palm's side": named("web", "_to_", "palm_side"),
    "Gross's distances": scheme.DISTANCES,
    "Both of those": [*named("web", "_to_", "palm_side"), *scheme.DISTANCES],
}
METHODS: dict[str, Callable[[Weights, Gate], Matcher]] = {
    "Decorrelation": lambda weights, gate: Matcher(diagonal(weights), gate),
    "Weights from return visits": lambda weights, gate: Matcher(
        replace(weights, revisit_covariance=weights.covariance / 20), gate
    ),
    "Screening": lambda weights, gate: Matcher(
        Unscreened(weights.mean, weights.covariance, weights.revisit_covariance), gate
    ),
    "Rarity": lambda weights, gate: Matcher(weights, NoRarity(gate.most_rarity)),
}


STAGES = {
    "The simultaneous fitter (project-out instead)": (
        "appliance.vision.reader.fit_still",
        lambda aam, pyramid, start: fit(aam, pyramid, start, aam.levels[-1:]),
    ),
    "A smooth path through the profiles": (
        "appliance.vision.contour.PASSES",
        [stage._replace(stiffness=0.0) for stage in PASSES],
    ),
    "Tips judged by their shoulders": ("appliance.vision.digits._overhang_mm", lambda *_: 0.0),
}
Splits = Sequence[Sequence[Trial]]


def contributions(splits: Splits, locator: Locator) -> None:
    print("Without: equal error rate, false rejects at 0.1%, margin")
    folds = reweighted(splits)
    for title, names in MEASUREMENTS.items():
        report(
            title, [(Matcher(weights, gate), without(own, names)) for weights, gate, own in folds]
        )
    for title, method in METHODS.items():
        report(title, [(method(weights, gate), own) for weights, gate, own in folds])
    for title, replacement in STAGES.items():
        with patch(*replacement):
            again = [
                [
                    replace(each, readings=read_all(each.readings, each.aam, locator))
                    for each in split
                ]
                for split in splits
            ]
        report(title, [(Matcher(weights, gate), own) for weights, gate, own in reweighted(again)])


def reweighted(splits: Splits) -> list[tuple[Weights, Gate, list[Sample]]]:
    """Each fold's weights come from the other folds' held-out measurements."""
    return [
        (
            train_weights(
                [each for other in split if other is not trial for each in other.samples]
            ),
            Plain(trial.model.fitted.most_rarity),
            trial.samples,
        )
        for split in splits
        for trial in split
    ]


def report(title: str, folds: Sequence[tuple[Matcher, list[Sample]]]) -> None:
    scores = scores_of(each for fold in folds for each in attempts(*fold))
    # The rates hang on a photograph or two. This uses every genuine attempt.
    genuine = np.log(scores.genuine)
    margin = (np.log(scores.threshold_for(0.01)) - genuine.mean()) / genuine.std()
    rates = f"{scores.equal_error_rate():6.2%} {scores.false_rejects_at():6.1%}"
    print(f"  {title:<46} {rates} {margin:5.2f}", flush=True)
