"""Runs the return-visit protocol through a matcher."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from appliance.lab.progress import Progress, unseen
from appliance.lab.protocol import ReturnVisit, Sample, by_person, hands, return_visits, screened
from appliance.lab.scores import Scores
from appliance.matching.gallery import Gallery
from appliance.matching.matcher import Matcher

MOST_IMPOSTOR_ATTEMPTS = 400_000  # past this they are sampled
MOST_RIVALS = 100  # likewise, the other people among whom a hand is ranked

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Attempt:
    visit: ReturnVisit  # whose template was tried
    probe: Sample
    distance: float
    accepted: bool

    @property
    def claimed(self) -> str:
        return self.visit.enrolment[0].person

    @property
    def is_genuine(self) -> bool:
        return self.probe.person == self.claimed


def attempts(
    matcher: Matcher,
    samples: Sequence[Sample],
    template_size: int | None = None,
    progress: Progress = unseen,
) -> Iterator[Attempt]:
    samples, random = screened(matcher.weights, samples), np.random.default_rng(0)
    visits = list(return_visits(samples))
    for visit in progress(visits, "Comparing"):
        template = matcher.enrol(hands(visit.enrolment[:template_size])).millimetres
        tried = _at_most(MOST_IMPOSTOR_ATTEMPTS // len(visits), samples, random)
        strangers = [each for each in tried if each.person != visit.genuine[0].person]
        for probe in visit.genuine + strangers:
            distance = matcher.distance(template, probe.millimetres)
            yield Attempt(visit, probe, distance, matcher.accepts(distance))


def ranks(matcher: Matcher, samples: Sequence[Sample], genuine: Iterable[Attempt]) -> list[int]:
    """Where each attempt's own template comes among other people's, from all their photographs."""
    people = [*by_person(screened(matcher.weights, samples)).items()]
    rivals = {
        person: matcher.enrol(hands(own)).millimetres
        for person, own in _at_most(MOST_RIVALS, people, np.random.default_rng(0))
    }
    return [
        1
        + sum(
            matcher.distance(rival, each.probe.millimetres) <= each.distance
            for person, rival in rivals.items()
            if person != each.claimed
        )
        for each in genuine
    ]


def identifications(matcher: Matcher, samples: Sequence[Sample]) -> Iterator[str]:
    """What becomes of each photograph among the other people: with its owner enrolled, and not."""
    people = by_person(screened(matcher.weights, samples))
    templates = {person: matcher.enrol(hands(own)).millimetres for person, own in people.items()}
    for person, own in people.items():
        others = {other: hand for other, hand in templates.items() if other != person}
        gallery = Gallery.of(matcher, others)
        for probe in hands(own):
            yield "stranger let in" if gallery.identify(probe).person else "stranger rejected"
        for visit in return_visits(own):
            others[person] = matcher.enrol(hands(visit.enrolment)).millimetres
            gallery.put({person: others[person]})
            for probe in hands(visit.genuine):
                named = gallery.identify(probe).person
                yield "identified" if named == person else "mistaken" if named else "not identified"


def scores_of(tried: Iterable[Attempt]) -> Scores:
    kinds: tuple[list[float], list[float]] = [], []
    for attempt in tried:
        kinds[not attempt.is_genuine].append(attempt.distance)
    return Scores(*map(np.array, kinds))


def _at_most(count: int, items: Sequence[Item], random: np.random.Generator) -> Sequence[Item]:
    if len(items) <= count:
        return items
    return [items[each] for each in random.choice(len(items), count, replace=False)]
