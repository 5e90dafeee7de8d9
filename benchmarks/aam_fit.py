"""One AAM fit against menpofit's project-out fitter: same photos, same starts, one core.

Each is trained on three of the four people of `outlines/` and fitted to the fourth.
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from side_by_side import ask_peer, race

from appliance.files.photos import read_photo
from appliance.geometry.arrays import Points
from appliance.lab.aam_training import train_aam
from appliance.lab.examples import as_photographed
from appliance.lab.photo_sets import Photo, read_photo_set
from appliance.lab.shape_training import procrustes
from appliance.vision.aam.fitter import fit
from appliance.vision.aam.shapes import aligned
from appliance.vision.sampling import Pyramid

REPEATS = 5

Trial = tuple[Photo, Points]  # and where the fit starts
Fold = tuple[list[Photo], list[Trial]]  # to train on, and to fit
Result = tuple[float, Points]  # seconds, and the fitted outline


def main(photos: Path) -> list[bool]:
    everyone, folds, errors = read_photo_set(photos / "outlines"), [], {}
    for person in sorted({photo.person for photo in everyone}):
        training = [photo for photo in everyone if photo.person != person]
        mean, _ = procrustes([photo.outline for photo in training])
        trials = [(each, aligned(mean, each.outline)) for each in everyone if each.person == person]
        folds.append((training, trials))
    truths = [photo.outline for _, trials in folds for photo, _ in trials]

    def run(fitter: Callable[[Fold], list[Result]]) -> list[float]:
        seconds, outlines = zip(*(each for fold in folds for each in fitter(fold)), strict=True)
        errors[fitter] = np.linalg.norm(np.subtract(outlines, truths), axis=2).mean(axis=1)
        return list(seconds)

    is_fast = race("One AAM fit", 40, lambda: run(menpofit), lambda: run(handgate))
    run(unfitted)
    for fitter, each in errors.items():
        print(f"  {fitter.__name__}: median error {np.median(each):.1f} px, mean {each.mean():.1f}")
    return [is_fast, np.median(errors[handgate]) <= np.median(errors[menpofit])]


def unfitted(fold: Fold) -> list[Result]:
    return [(0.0, start) for _, start in fold[1]]


def handgate(fold: Fold) -> list[Result]:
    aam, results = train_aam(as_photographed(fold[0])), []
    for photo, start in fold[1]:
        image, times = read_photo(photo.path), []
        for _ in range(REPEATS):
            began = time.perf_counter()
            outline = fit(aam, Pyramid(image), start, rough=True).outline
            times.append(time.perf_counter() - began)
        results.append((np.median(times), outline))
    return results


def menpofit(fold: Fold) -> list[Result]:
    job = {
        "training": [(str(photo.path), photo.outline.tolist()) for photo in fold[0]],
        "trials": [(str(photo.path), start.tolist()) for photo, start in fold[1]],
        "repeats": REPEATS,
    }
    return [(seconds, np.array(outline)) for seconds, outline in ask_peer("menpofit", job)]
