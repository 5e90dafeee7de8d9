"""The return-visit protocol: each sitting is tested against the person's other sittings."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from appliance.matching.matcher import Matcher
from appliance.matching.template import Template
from appliance.vision.arrays import Floats
from appliance.vision.scheme import NAMES


@dataclass(frozen=True, eq=False)
class Sample:
    person: str
    sitting: str
    millimetres: Floats


@dataclass(frozen=True)
class ReturnVisit:
    enrolment: list[Sample]
    genuine: list[Sample]


def return_visits(samples: Sequence[Sample]) -> Iterator[ReturnVisit]:
    for person, sitting in sorted({(each.person, each.sitting) for each in samples}):
        own = [each for each in samples if each.person == person]
        if enrolment := [each for each in own if each.sitting != sitting]:
            yield ReturnVisit(enrolment, [each for each in own if each.sitting == sitting])


def without(samples: Sequence[Sample], names: Collection[str]) -> list[Sample]:
    missing = [name in names for name in NAMES]
    return [
        replace(each, millimetres=np.where(missing, np.nan, each.millimetres)) for each in samples
    ]


def screened(matcher: Matcher, samples: Sequence[Sample]) -> list[Sample]:
    return [replace(each, millimetres=matcher.screened(each.millimetres)) for each in samples]


@dataclass(frozen=True)
class Scores:
    genuine: Floats
    impostor: Floats

    @classmethod
    def of(
        cls, matcher: Matcher, samples: Sequence[Sample], template_size: int | None = None
    ) -> Self:
        samples = screened(matcher, samples)
        genuine, impostor = [], []
        for visit in return_visits(samples):
            hands = [each.millimetres for each in visit.enrolment[:template_size]]
            template = Template.of([hands[index] for index in matcher.agreeing(hands)])
            strangers = (each for each in samples if each.person != visit.genuine[0].person)
            genuine += [matcher.distance(template, each.millimetres) for each in visit.genuine]
            impostor += [matcher.distance(template, each.millimetres) for each in strangers]
        return cls(np.array(genuine), np.array(impostor))

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        genuine, impostor = zip(*((part.genuine, part.impostor) for part in parts), strict=True)
        return cls(np.concatenate(genuine), np.concatenate(impostor))

    def over(self, threshold: float) -> Self:
        return type(self)(self.genuine / threshold, self.impostor / threshold)

    def false_accepts(self, threshold: float) -> float:
        return float(np.mean(self.impostor < threshold))

    def false_rejects(self, threshold: float) -> float:
        return float(np.mean(self.genuine >= threshold))

    def threshold_for(self, false_accepts: float) -> float:
        """The loosest threshold that lets in at most this share of impostors."""
        return float(np.sort(self.impostor)[int(false_accepts * len(self.impostor))])

    def equal_error_rate(self) -> float:
        """The least that the larger of the two rates can be."""
        thresholds = np.nextafter(self.genuine, np.inf)
        return min(max(self.false_accepts(each), self.false_rejects(each)) for each in thresholds)
