"""What a site can learn from its own enrolments: weights, a threshold, and its false accepts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from appliance.errors import HandgateError
from appliance.lab.gate_training import held_out, lower_tail, strangers, train_matcher
from appliance.lab.protocol import Sample, by_person
from appliance.matching.matcher import Matcher, MatcherModel
from appliance.matching.template import Template
from appliance.matching.weights import Weights
from appliance.vision.reader import LEAST_COVERAGE
from appliance.vision.rig import Rig

LEAST_TO_REFIT, LEAST_TO_ESTIMATE = 60, 12  # people
MOST_PEOPLE = 400  # more would cost time, and change nothing


@dataclass(frozen=True)
class FalseAccepts:
    people: int
    attempts: int
    accepted: int
    estimate: float


def site_samples(templates: Iterable[tuple[str, Template]]) -> list[Sample]:
    """An enrolment is one sitting, and each kept visit another."""
    return [
        Sample(person, sitting, hand)
        for person, template in islice(templates, MOST_PEOPLE)
        for sitting, hand in [
            *(("enrolment", hand) for hand in template.placements),
            *((f"visit {number}", hand) for number, hand in enumerate(template.visits)),
        ]
        if np.isfinite(hand).mean() >= LEAST_COVERAGE / 2
    ]


def refit(samples: Sequence[Sample], rig: Rig, bundled: Weights) -> MatcherModel:
    _require(LEAST_TO_REFIT, samples, "a refit", "; the door is as it was")
    return train_matcher(samples, rig, prior=bundled)


def false_accepts(
    samples: Sequence[Sample], matcher: Matcher, prior: Weights | None
) -> FalseAccepts:
    """Tries people under one another's IDs. Given its `prior`, a refit is redone without them."""
    _require(LEAST_TO_ESTIMATE, samples, "an estimate")
    groups = held_out(samples, prior) if prior else [(matcher.weights, samples)]
    distances = np.array(
        [matcher.gate.distance(each) for group in groups for each in strangers(*group)]
    )
    accepted = int((distances < matcher.threshold).sum())
    estimate = max(accepted / len(distances), lower_tail(distances).share_under(matcher.threshold))
    return FalseAccepts(len(by_person(samples)), len(distances), accepted, estimate)


def _require(least: int, samples: Sequence[Sample], purpose: str, consequence: str = "") -> None:
    if (people := len(by_person(samples))) < least:
        raise HandgateError(
            f"{purpose} needs {least} enrolled people, and there are {people}{consequence}"
        )
