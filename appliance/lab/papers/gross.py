"""Gross et al.'s experiments on their 14 distances: which are consistent, and which identify."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Floats, Points, as_complex
from appliance.lab.photo_sets import Photo
from appliance.vision.measurement import landmark_distances

PHOTOS_EACH = 3
CANDIDATES = 7  # the most consistent distances, among which subsets are searched


@dataclass(frozen=True)
class Subset:
    names: tuple[str, ...]
    top_one: Floats  # in each fold
    top_two: Floats


def three_each(photos: Sequence[Photo]) -> list[list[Photo]]:
    """Of everyone who has so many, from as many sittings as possible."""
    chosen = []
    for person in dict.fromkeys(photo.person for photo in photos):
        own = [photo for photo in photos if photo.person == person]
        sittings = [photo.sitting for photo in own]
        order = np.argsort(
            [sittings[:at].count(each) for at, each in enumerate(sittings)], kind="stable"
        )
        if len(own) >= PHOTOS_EACH:
            chosen.append([own[at] for at in order[:PHOTOS_EACH]])
    return chosen


def distances_of(photo: Photo, outline: Points) -> list[float]:
    return list(landmark_distances(photo.rig.top_view, as_complex(outline)).millimetres)


def consistency(table: Floats) -> Floats:
    """Equation 4, for people by photographs by distances.

    Equation 6 is printed as a variance; the paper's figure 6 divides by the deviation, as here.
    """
    return np.asarray(table.mean(axis=1).mean(axis=0) / table.std(axis=1).mean(axis=0))


def best_subsets(table: Floats) -> list[Subset]:
    """The best of each size. As in the paper they are chosen on the test data, which flatters."""
    candidates = np.sort(np.argsort(-consistency(table))[:CANDIDATES])
    return [
        max(
            (_identified(table, list(columns)) for columns in combinations(candidates, size)),
            key=lambda subset: (subset.top_one.mean(), subset.top_two.mean()),
        )
        for size in range(1, len(candidates) + 1)
    ]


def _identified(table: Floats, columns: list[int]) -> Subset:
    """In each fold, one photograph of everyone seeks its nearest among all the others."""
    chosen, hits = table[..., columns], []
    for fold in range(PHOTOS_EACH):
        gallery = np.delete(chosen, fold, axis=1).reshape(-1, len(columns))
        apart = np.linalg.norm(chosen[:, fold, None] - gallery, axis=-1)
        hits.append(apart.argsort()[:, :2] // (PHOTOS_EACH - 1) == np.arange(len(table))[:, None])
    found, names = np.array(hits), tuple([*scheme.DISTANCES][column] for column in columns)
    return Subset(names, found[..., 0].mean(axis=1), found.any(axis=-1).mean(axis=1))
