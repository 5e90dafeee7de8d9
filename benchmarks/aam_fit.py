"""One AAM fit against menpofit's project-out fitter: same photos, same starts, one core.

Each is trained on three of the four people of `outlines/` and fitted to the fourth.
Usage: aam_fit.py PHOTOS PEER_PYTHON
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np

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
LEAST_SPEED_UP = 15

Trial = tuple[Photo, Points]  # and where the fit starts
Result = tuple[float, Points]  # seconds, and the fitted outline


def main(photos: Path, peer_python: str) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # the peer inherits it
    cv2.setNumThreads(1)
    everyone = read_photo_set(photos / "outlines")
    results: dict[str, list[Result]] = {"start": [], "menpofit": [], "Handgate": []}
    truths = []
    for person in sorted({photo.person for photo in everyone}):
        training = [photo for photo in everyone if photo.person != person]
        mean, _ = procrustes([photo.outline for photo in training])
        trials = [(each, aligned(mean, each.outline)) for each in everyone if each.person == person]
        truths += [photo.outline for photo, _ in trials]
        results["start"] += [(0.0, start) for _, start in trials]
        results["menpofit"] += peer(peer_python, training, trials)
        results["Handgate"] += ours(training, trials)

    medians = {}
    for name, fits in results.items():
        seconds, outlines = zip(*fits, strict=True)
        errors = np.linalg.norm(np.subtract(outlines, truths), axis=2).mean(axis=1)
        medians[name] = np.median(seconds), np.median(errors)
        print(
            f"{name:<9} {1e3 * np.median(seconds):6.2f} ms"
            f"   error: median {np.median(errors):.1f} px, mean {errors.mean():.1f} px"
        )
    speed_up, error_ratio = np.divide(medians["menpofit"], medians["Handgate"])
    print(f"Handgate is {speed_up:.0f} times as fast.")
    if speed_up < LEAST_SPEED_UP or error_ratio < 1:
        sys.exit(f"The target is {LEAST_SPEED_UP} times as fast, at no larger error.")


def ours(training: list[Photo], trials: list[Trial]) -> list[Result]:
    aam, results = train_aam(as_photographed(training)), []
    for photo, start in trials:
        image, times = read_photo(photo.path), []
        for _ in range(REPEATS):
            began = time.perf_counter()
            outline = fit(aam, Pyramid(image), start, rough=True).outline
            times.append(time.perf_counter() - began)
        results.append((np.median(times), outline))
    return results


def peer(python: str, training: list[Photo], trials: list[Trial]) -> list[Result]:
    job = {
        "training": [(str(photo.path), photo.outline.tolist()) for photo in training],
        "trials": [(str(photo.path), start.tolist()) for photo, start in trials],
        "repeats": REPEATS,
    }
    script = Path(__file__).parent / "peers" / "menpofit_fit.py"
    output = subprocess.check_output(
        [python, "-W", "ignore", script], input=json.dumps(job), text=True
    )
    return [(seconds, np.array(outline)) for seconds, outline in json.loads(output)]


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
