"""From photographs to models and a threshold, and how well those do on other people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from appliance.errors import HandgateError
from appliance.files.photos import read_photo
from appliance.lab.aam_training import train_aam
from appliance.lab.examples import as_photographed, on_other_grounds
from appliance.lab.labelling import label
from appliance.lab.matcher_training import train_matcher
from appliance.lab.photo_sets import Photo, read_photo_set
from appliance.lab.protocol import Sample, Scores, without
from appliance.matching.matcher import Matcher
from appliance.vision.aam.model import Aam
from appliance.vision.reader import HandReader
from appliance.vision.scheme import WIDTHS

FALSE_ACCEPT_TARGET = 0.0005  # strangers who pass come in look-alike pairs, so it needs a margin
FOLDS = 4
THRESHOLD_SHUFFLES = 3  # each pairs different strangers
# The target holds for each of these: photographs in a template, and measurements missing.
CONDITIONS = ((None, ()), (1, ()), (None, (*WIDTHS["middle"], *WIDTHS["ring"])))
LABELLED_WEIGHT = 3  # they are few, and the only hands with fingers closed or a hard shadow


@dataclass(frozen=True)
class Corpus:
    labelled: list[Photo]  # their landmarks came with them
    visits: list[Photo]  # several sittings of many people, on one rig

    @classmethod
    def read(cls, folder: Path) -> Self:
        labelled = read_photo_set(folder / "outlines")
        if not labelled or any(photo.outline is None for photo in labelled):
            raise HandgateError(f"{folder / 'outlines'} needs landmarks.csv to cover every photo")
        return cls(labelled, read_photo_set(folder / "pegboard"))

    def model_labelled(self) -> list[Photo]:
        outlines = [photo.outline for photo in self.labelled if photo.outline is not None]
        return label(self.visits, outlines)


@dataclass(frozen=True)
class HeldOut:
    """One fold: a matcher, and the measurements of people whom it and the AAM never saw."""

    matcher: Matcher
    samples: list[Sample]
    photos: int


def train(corpus: Corpus) -> tuple[Aam, Matcher]:
    derived = corpus.model_labelled()
    labelled = as_photographed(corpus.labelled) * LABELLED_WEIGHT
    aam = train_aam([*as_photographed(derived), *on_other_grounds(derived), *labelled])
    samples = measure_all(aam, corpus.visits)
    return aam, replace(train_matcher(samples), threshold=_threshold(samples))


def cross_validate(corpus: Corpus, seed: int = 0) -> Iterator[HeldOut]:
    """Repeats the whole of training, threshold included, without each fold's people."""
    for people in _folds({photo.person for photo in corpus.visits}, seed):
        tested = [photo for photo in corpus.visits if photo.person in people]
        others = [photo for photo in corpus.visits if photo.person not in people]
        aam, matcher = train(replace(corpus, visits=others))
        yield HeldOut(matcher, measure_all(aam, tested), len(tested))


def measure_all(aam: Aam, photos: Sequence[Photo]) -> list[Sample]:
    """Leaves out the photos that are answered with "place again"."""
    readings = (HandReader(photo.rig, aam).read(read_photo(photo.path)) for photo in photos)
    return [
        Sample(photo.person, photo.sitting, reading.millimetres)
        for photo, reading in zip(photos, readings, strict=True)
        if reading.millimetres is not None
    ]


def _threshold(samples: Sequence[Sample]) -> float:
    """From strangers whom the weights being tried were not fitted on."""
    scores: list[list[Scores]] = [[] for _ in CONDITIONS]
    for seed in range(THRESHOLD_SHUFFLES):
        for people in _folds({sample.person for sample in samples}, seed):
            matcher = train_matcher([each for each in samples if each.person not in people])
            tested = [each for each in samples if each.person in people]
            for parts, (size, missing) in zip(scores, CONDITIONS, strict=True):
                parts.append(Scores.of(matcher, without(tested, missing), size))
    return min(Scores.pooled(parts).threshold_for(FALSE_ACCEPT_TARGET) for parts in scores)


def _folds(people: set[str], seed: int) -> list[set[str]]:
    shuffled = np.random.default_rng(seed).permutation(sorted(people)).tolist()
    return [set(shuffled[fold::FOLDS]) for fold in range(FOLDS)]
