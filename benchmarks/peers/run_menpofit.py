"""Trains and times menpofit on the job that aam_fit.py sends. It runs in its own environment."""

import json
import sys
import time

import menpo.io
import numpy as np
from menpo.image import Image
from menpo.shape import PointCloud
from menpofit.aam import HolisticAAM, LucasKanadeAAMFitter, ProjectOutInverseCompositional


def load(path: str, points: list[list[float]]) -> tuple[Image, PointCloud]:
    return menpo.io.import_image(path).as_greyscale(), PointCloud(np.array(points)[:, ::-1])


def main() -> None:
    job, images, results = json.load(sys.stdin), [], []
    for image, outline in (load(*each) for each in job["training"]):
        image.landmarks["outline"] = outline
        images.append(image)
    fitter = LucasKanadeAAMFitter(
        HolisticAAM(images, group="outline", diagonal=200, scales=(0.5, 1)),
        lk_algorithm_cls=ProjectOutInverseCompositional,
        n_shape=[6, 12],
        n_appearance=[10, 20],
    )
    for image, start in (load(*each) for each in job["trials"]):
        times = []
        for _ in range(job["repeats"]):
            began = time.perf_counter()
            outline = fitter.fit_from_shape(image, start, max_iters=20).final_shape
            times.append(time.perf_counter() - began)
        results.append((np.median(times), outline.points[:, ::-1].tolist()))
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
