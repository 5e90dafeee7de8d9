"""Gross et al.'s experiment in fitting from disturbed labels, with and without refitting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Points
from appliance.lab.aam_training import Example, build_aam, refitted
from appliance.vision.aam.fitter import fit
from appliance.vision.aam.model import Aam, ShapeModel
from appliance.vision.aam.shapes import displacements, similarity, transformed, untransformed

ITERATIONS = 6  # at each of the model's levels
SMALL, LARGE = 1.0, 3.0
# At a size of 1: the deviation of scale, turn and shift, and of each mode as a share of its own.
POSE_DEVIATIONS, SHAPE_SHARE = np.array([0.015, 0.015, 1.5, 1.5]), 0.15


@dataclass(frozen=True)
class Convergence:
    refitted: bool
    size: float  # of the disturbance
    errors_mm: Floats  # at each iteration, to the labels that the model was built from
    to_first_labels_mm: float  # at the end


def converge(examples: Sequence[Example]) -> Iterator[Convergence]:
    """As in the paper, the models are built from the very photographs that they fit."""
    first = build_aam(examples)
    evened = refitted(first, examples)
    for aam, labelled in ((first, examples), (build_aam(evened), evened)):
        for size in (SMALL, LARGE):
            random = np.random.default_rng(0)
            starts = [disturbed(first.shape, each.outline, size, random) for each in examples]
            paths = np.array([[*_path(aam, *each)] for each in zip(examples, starts, strict=True)])
            errors = _errors(paths, labelled)
            yield Convergence(labelled is evened, size, errors, _errors(paths, examples)[-1])


def disturbed(shape: ShapeModel, outline: Points, size: float, random: Generator) -> Points:
    flip = landmarks.flip_of(outline)
    pose = similarity(shape.mean[: landmarks.COUNT], outline * flip)
    change = size * random.normal(
        0, np.concatenate([POSE_DEVIATIONS, SHAPE_SHARE * shape.deviations])
    )
    moved = untransformed(outline * flip, *pose) + displacements(shape, change)[: landmarks.COUNT]
    return np.asarray(transformed(moved, *pose) * flip)


def _path(aam: Aam, example: Example, outline: Points) -> Iterator[Points]:
    yield outline
    for level in aam.levels:
        for _ in range(ITERATIONS):
            outline = fit(aam, example.pyramid, outline, [level], rough=True, iterations=1).outline
            yield outline


def _errors(paths: Floats, examples: Sequence[Example]) -> Floats:
    misses = [
        np.linalg.norm(path - each.outline, axis=-1).mean(axis=-1) / each.pixels_per_mm
        for path, each in zip(paths, examples, strict=True)
    ]
    return np.asarray(np.mean(misses, axis=0))
