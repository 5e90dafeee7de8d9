"""Sets thresholds, on strangers whom the weights being tried were not fitted on."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from appliance.errors import HandgateError
from appliance.geometry.arrays import Floats
from appliance.geometry.rig import Rig
from appliance.geometry.scheme import NAMES
from appliance.lab.progress import Progress, unseen
from appliance.lab.protocol import Sample, by_person, folds_of, hands, screened, without
from appliance.lab.weight_training import train_weights
from appliance.matching.matcher import Gate, MatcherModel
from appliance.matching.template import mean_of
from appliance.matching.weights import Comparison, Weights

# Of false accepts. Strangers who pass come in look-alike pairs, so 0.1% needs a margin.
FITTED_TARGET, CAUTIOUS_TARGET = 0.0007, 0.0004
LEAST_PEOPLE, AMPLE_PEOPLE = 60, 88  # between these the margin grows as their pairs get fewer
MOST_THRESHOLD = 0.75  # strangers come at about 1: anything looser comes from faulty data
TAIL_SHARE = 0.02  # of the strangers: the nearest, whose distances give the tail's power
FITTED_RARITY = 1.6  # over the median stranger's
SHUFFLES = 3  # each pairs different strangers
MOST_STRANGERS = 100  # in one fold: their pairs are plenty
# The target holds for each of these: photographs in a template, and measurements missing.
CONDITIONS = ((None, ()), (1, ()), (None, tuple(name for name in NAMES if "ring" in name)))


class Tail(NamedTuple):
    """The nearest strangers' distances, as a power law. A count would hang on one or two pairs."""

    start: float  # `TAIL_SHARE` of them come under it
    power: float

    def share_under(self, distance: float) -> float:
        return float(TAIL_SHARE * min(distance / self.start, 1) ** self.power)

    def distance_for(self, share: float) -> float:
        return float(self.start * (share / TAIL_SHARE) ** (1 / self.power))


def train_matcher(
    samples: Sequence[Sample], rig: Rig, prior: Weights | None = None, progress: Progress = unseen
) -> MatcherModel:
    weights = train_weights(samples, prior)
    conditions: list[list[Comparison]] = [[] for _ in CONDITIONS]
    for trial, tested in held_out(samples, prior, progress):
        for comparisons, (size, missing) in zip(conditions, CONDITIONS, strict=True):
            comparisons += strangers(trial, without(tested, missing), size)
    usual = float(np.median([each.rarity for each in conditions[0]]))
    # Few people resemble an unusual hand, so its weights may be lighter. But on another rig
    # every hand is unusual in the same way: the cautious gate must hold when all of them are.
    all_rare = [[each._replace(rarity=np.inf) for each in condition] for condition in conditions]
    margin = min(1, len(by_person(samples)) / AMPLE_PEOPLE) ** 2
    fitted = _gate(FITTED_RARITY * usual, conditions, margin * FITTED_TARGET)
    cautious = _gate(usual, all_rare, margin * CAUTIOUS_TARGET)
    return MatcherModel(weights, rig.digest, fitted, cautious)


def held_out(
    samples: Sequence[Sample], prior: Weights | None, progress: Progress = unseen
) -> Iterator[tuple[Weights, list[Sample]]]:
    """Groups of people, each with weights fitted on the rest."""
    groups = [people for seed in range(SHUFFLES) for people in folds_of(by_person(samples), seed)]
    for people in progress(groups, "Trying strangers"):
        weights = train_weights([each for each in samples if each.person not in people], prior)
        yield weights, [each for each in samples if each.person in people]


def strangers(
    weights: Weights, samples: Sequence[Sample], template_size: int | None = None
) -> Iterator[Comparison]:
    """Each person's template against one photograph from each sitting of each other person."""
    people = [screened(weights, own) for own in [*by_person(samples).values()][:MOST_STRANGERS]]
    templates = [mean_of(hands(own[:template_size])) for own in people]
    probes = [hands({each.sitting: each for each in own}.values()) for own in people]
    for (owner, template), (other, own) in product(enumerate(templates), enumerate(probes)):
        if owner != other:
            yield from (weights.compare(template, probe) for probe in own)


def lower_tail(distances: Floats) -> Tail:
    """Hill's estimate."""
    nearest = np.sort(distances)[: max(round(TAIL_SHARE * len(distances)), 5)].clip(1e-6, 1e6)
    return Tail(float(nearest[-1]), float(1 / max(np.log(nearest[-1] / nearest[:-1]).mean(), 1e-2)))


def _gate(most_rarity: float, conditions: Sequence[Sequence[Comparison]], target: float) -> Gate:
    distance = Gate(most_rarity).distance
    tails = [lower_tail(np.array([*map(distance, comparisons)])) for comparisons in conditions]
    threshold = min(tail.distance_for(target) for tail in tails)
    if not threshold < MOST_THRESHOLD:
        raise HandgateError("these hands have too many gaps or wild values to set a threshold on")
    return Gate(most_rarity, threshold, min(tail.power for tail in tails))
