"""The return-visit protocol: each sitting is tested against the person's other sittings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.geometry.arrays import Floats
from appliance.geometry.reading import Reading
from appliance.geometry.scheme import NAMES
from appliance.lab.photo_sets import Photo
from appliance.matching.weights import Weights

FOLDS = 4


@dataclass(frozen=True, eq=False)
class Sample:
    person: str
    sitting: str
    millimetres: Floats
    path: Path | None = None  # of its photograph


@dataclass(frozen=True)
class ReturnVisit:
    enrolment: list[Sample]
    genuine: list[Sample]


def by_person(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    people = defaultdict(list)
    for sample in samples:
        people[sample.person].append(sample)
    return dict(people)


def return_visits(samples: Sequence[Sample]) -> Iterator[ReturnVisit]:
    for own in by_person(samples).values():
        for sitting in dict.fromkeys(each.sitting for each in own):
            if enrolment := [each for each in own if each.sitting != sitting]:
                yield ReturnVisit(enrolment, [each for each in own if each.sitting == sitting])


def hands(samples: Iterable[Sample]) -> list[Floats]:
    return [each.millimetres for each in samples]


def without(samples: Sequence[Sample], names: Collection[str]) -> list[Sample]:
    missing = [name in names for name in NAMES]
    return [
        replace(each, millimetres=np.where(missing, np.nan, each.millimetres)) for each in samples
    ]


def screened(weights: Weights, samples: Sequence[Sample]) -> list[Sample]:
    return [replace(each, millimetres=weights.screened(each.millimetres)) for each in samples]


def folds_of(people: Iterable[str], seed: int, count: int = FOLDS) -> list[set[str]]:
    shuffled = np.random.default_rng(seed).permutation(sorted(set(people))).tolist()
    return [set(shuffled[fold::count]) for fold in range(count)]


def samples_of(readings: dict[Photo, Reading]) -> list[Sample]:
    """Leaves out the photos that were answered with "place again"."""
    return [
        Sample(photo.person, photo.sitting, reading.millimetres, photo.path)
        for photo, reading in readings.items()
        if reading.millimetres is not None
    ]
