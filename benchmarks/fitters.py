"""Project-out against simultaneous fitting, under hard shadows. Usage: fitters.py PHOTOS

Each person of `outlines/` is fitted, from the locator's start, by a model trained without them.
"""

import sys
from pathlib import Path

import numpy as np

from appliance.files.vision_models import read_locator
from appliance.geometry.arrays import as_complex
from appliance.lab.aam_training import Example, train_aam
from appliance.lab.examples import as_photographed, drawn
from appliance.lab.photo_sets import read_labelled_set, read_photo_set
from appliance.lab.training import DRAWN_HANDS, LABELLED_WEIGHT, Trainer
from appliance.vision.aam.fitter import Fit, fit
from appliance.vision.aam.outlines import Outlines
from appliance.vision.aam.simultaneous import fit_still
from appliance.vision.board_image import BoardImage
from appliance.vision.chains import nearest_on

DIGITS = slice(2, 53)


def main(photos: Path) -> None:
    everyone, locator, errors = read_labelled_set(photos / "outlines"), read_locator(), []
    visits = as_photographed(
        Trainer(everyone, read_photo_set(photos / "pegboard"), locator).model_labelled
    )
    for person in sorted({photo.person for photo in everyone}):
        others = [photo for photo in everyone if photo.person != person]
        aam = train_aam(
            visits + as_photographed(others) * LABELLED_WEIGHT + drawn(others, DRAWN_HANDS)
        )
        for each in as_photographed(photo for photo in everyone if photo.person == person):
            box = (0, 0, *each.pyramid.image.shape[::-1])
            start = locator.find(
                BoardImage.of(each.pyramid, box, each.pixels_per_mm), Outlines.of(aam.shape)
            ).outline
            fits = (
                fit(aam, each.pyramid, start, aam.levels[-1:]),
                fit_still(aam, each.pyramid, start),
            )
            errors.append([error_mm(found, each) for found in fits])
    project_out, simultaneous = np.transpose(errors)
    print(
        f"Project-out {project_out.mean():.2f} mm, simultaneous {simultaneous.mean():.2f} mm:"
        f" nearer in {np.sum(simultaneous < project_out)} of {len(errors)} photographs"
    )


def error_mm(found: Fit, example: Example) -> float:
    """From the fit's points to the labelled outline."""
    points = as_complex(found.outline[DIGITS])
    return (
        np.abs(nearest_on(as_complex(example.outline), points) - points).mean()
        / example.pixels_per_mm
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
