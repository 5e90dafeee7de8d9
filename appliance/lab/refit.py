"""What a site can learn from its own enrolments: weights, a threshold, and its false accepts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from appliance.errors import HandgateError
from appliance.geometry.arrays import Floats
from appliance.geometry.rig import Rig
from appliance.lab.gate_training import (
    LEAST_PEOPLE,
    MOST_STRANGERS,
    held_out,
    lower_tail,
    strangers,
    train_matcher,
)
from appliance.lab.progress import Progress
from appliance.lab.protocol import Sample, by_person, folds_of, hands
from appliance.matching.adaptation import CONFIDENT
from appliance.matching.gallery import Gallery
from appliance.matching.matcher import Matcher, MatcherModel
from appliance.matching.template import Template
from appliance.matching.weights import Weights

LEAST_TO_ESTIMATE = 12  # people
LEAST_COVERAGE = 0.75  # gaps draw strangers apart, so a threshold set on them is loose for others
LEAST_TAIL = 5.0  # real strangers give about 13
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
        if np.isfinite(hand).mean() >= LEAST_COVERAGE
    ]


def refit(
    samples: Sequence[Sample], rig: Rig, bundled: MatcherModel, progress: Progress
) -> MatcherModel:
    distinct = _each_hand_once(samples, bundled.on(rig))
    _require(LEAST_PEOPLE, distinct, "a refit", "; the door is as it was")
    model = train_matcher(distinct, rig, bundled.weights, progress)
    if model.fitted.tail < LEAST_TAIL:
        raise HandgateError(
            "a few hands are so alike that a threshold between them would lock people out;"
            " the door is as it was. `handgate false-accepts` names them"
        )
    return model


def _each_hand_once(samples: Sequence[Sample], matcher: Matcher) -> list[Sample]:
    """One person under two IDs would pass for strangers whom no threshold can part."""
    kept: dict[str, Floats] = {}
    gallery = Gallery.of(matcher, kept)
    for person, own in by_person(samples).items():
        hand = matcher.probe(hands(own))
        if gallery.identify(hand).distance > CONFIDENT * matcher.threshold:
            kept[person] = hand
            gallery.put({person: hand})
    return [each for each in samples if each.person in kept]


def false_accepts(
    samples: Sequence[Sample], matcher: Matcher, prior: Weights | None, progress: Progress
) -> FalseAccepts:
    """Tries people under one another's IDs. Given its `prior`, a refit is redone without them."""
    _require(LEAST_TO_ESTIMATE, samples, "an estimate")
    people = by_person(samples)
    folds = folds_of(people, seed=0, count=-(-len(people) // MOST_STRANGERS))
    as_they_are = [
        (matcher.weights, [each for each in samples if each.person in fold]) for fold in folds
    ]
    groups = (
        held_out(samples, prior, progress) if prior else progress(as_they_are, "Trying strangers")
    )
    distances = np.array(
        [matcher.gate.distance(each) for group in groups for each in strangers(*group)]
    )
    accepted = int((distances < matcher.threshold).sum())
    estimate = max(accepted / len(distances), lower_tail(distances).share_under(matcher.threshold))
    return FalseAccepts(len(people), len(distances), accepted, estimate)


def _require(least: int, samples: Sequence[Sample], purpose: str, consequence: str = "") -> None:
    if (people := len(by_person(samples))) < least:
        raise HandgateError(
            f"{purpose} needs {least} different hands, fully enrolled,"
            f" and there are {people}{consequence}"
        )
