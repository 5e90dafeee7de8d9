"""Jain, Ross and Pankanti's experiments, on their axes alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Floats, Grey, Points
from appliance.geometry.polyline import unit
from appliance.geometry.reading import Reading
from appliance.geometry.rig import Rig
from appliance.lab.photo_sets import Photo
from appliance.lab.protocol import Sample, folds_of, hands, return_visits
from appliance.lab.scores import Scores
from appliance.matching import distances
from appliance.matching.template import mean_of
from appliance.vision.edges import STEP_MM, read_line
from appliance.vision.profile import VARIANCE_FLOOR, most_likely_segments

Distance = Callable[[Floats, Floats], float]  # of differences and deviations
DISTANCES: dict[str, Distance] = {
    "Absolute": lambda differences, _: distances.absolute(differences),
    "Weighted absolute": distances.weighted_absolute,
    "Euclidean": lambda differences, _: distances.euclidean(differences),
    "Weighted Euclidean": distances.weighted_euclidean,
}
FIXED_AXES = [name for name in scheme.AXES if name not in scheme.THICKNESSES]
OVERSHOOT_MM = (7.0, 25.0)  # of a fixed axis past the usual hand: across a finger, and otherwise


def only(samples: Sequence[Sample], names: Iterable[str]) -> list[Sample]:
    """With these measurements alone, less any that nobody has. A gap takes everyone's mean."""
    table = np.array(hands(samples))[:, [scheme.INDEX[name] for name in names]]
    mean = mean_of(list(table))
    filled = np.where(np.isnan(table), mean, table)[:, ~np.isnan(mean)]
    return [replace(each, millimetres=row) for each, row in zip(samples, filled, strict=True)]


def return_visit_scores(samples: Sequence[Sample], distance: Distance) -> Scores:
    """Each fold of people is weighted by the deviations of the rest."""
    kinds: tuple[list[float], list[float]] = [], []
    for people in folds_of((each.person for each in samples), seed=0):
        tested = [each for each in samples if each.person in people]
        deviations = _deviations([each for each in samples if each.person not in people])
        for visit in return_visits(tested):
            template, owner = mean_of(hands(visit.enrolment)), visit.genuine[0].person
            for probe in visit.genuine + [each for each in tested if each.person != owner]:
                kinds[probe.person != owner].append(
                    distance(probe.millimetres - template, deviations)
                )
    return Scores(*map(np.array, kinds))


def leave_one_out(samples: Sequence[Sample], across_sittings: bool) -> Scores:
    """The paper's protocol: each photograph's nearest among its owner's, and among all others."""
    table = np.array(hands(samples)) / _deviations(samples)
    people = np.array([each.person for each in samples])
    sittings = np.array([each.sitting for each in samples])
    genuine, impostor = [], []
    for index, sample in enumerate(samples):
        apart, own = np.linalg.norm(table - table[index], axis=1), people == sample.person
        impostor.append(apart[~own].min())
        own &= sittings != sample.sitting if across_sittings else np.arange(len(own)) != index
        if own.any():
            genuine.append(apart[own].min())
    return Scores(np.array(genuine), np.array(impostor))


def on_fixed_axes(readings: dict[Photo, Reading], photos: Iterable[Photo]) -> list[Sample]:
    """With no model: each axis stays where the pegs hold the average hand."""
    taken = {
        name: [each.segments[name] for each in readings.values() if name in each.segments]
        for name in FIXED_AXES
    }
    axes = {name: np.median(ends, axis=0) for name, ends in taken.items() if ends}
    samples = []
    for photo in photos:
        frame = photo.read()
        lengths = [_along(frame, photo.rig, name, ends) for name, ends in axes.items()]
        samples.append(Sample(photo.person, photo.sitting, np.array(lengths)))
    return samples


def _along(frame: Grey, rig: Rig, name: str, ends: Points) -> float:
    step = unit(ends[1] - ends[0]) * STEP_MM * rig.pixels_per_mm
    beyond = round(OVERSHOOT_MM[not name.endswith("mm")] / STEP_MM)
    usual = round(float(np.linalg.norm(ends[1] - ends[0]) / np.linalg.norm(step)))
    profile = read_line(
        frame, complex(*ends[0] - beyond * step), complex(*step), usual + 2 * beyond
    )
    if name.endswith("_length"):  # it starts at a fixed point in the palm, not at an edge
        profile = np.concatenate([profile[:beyond:-1], profile[beyond:]])
    start, end = most_likely_segments(profile, (0, len(profile)), (0, len(profile)), VARIANCE_FLOOR)
    return (end - start) * STEP_MM / (2 if name.endswith("_length") else 1)


def _deviations(samples: Sequence[Sample]) -> Floats:
    return np.asarray(np.std(hands(samples), axis=0) + 1e-6)
