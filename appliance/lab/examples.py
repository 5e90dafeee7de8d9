"""Training examples for the appearance model."""

from collections.abc import Iterable, Sequence

import numpy as np

from appliance.lab.aam_training import Example
from appliance.lab.drawing.scenes import draw_scene
from appliance.lab.photo_sets import Photo
from appliance.vision.sampling import Pyramid

DRAWN_WIDTH = 560  # pixels


def as_photographed(photos: Iterable[Photo]) -> list[Example]:
    return [
        Example(Pyramid(photo.read()), photo.outline, photo.rig.pixels_per_mm)
        for photo in photos
        if photo.outline is not None
    ]


def drawn(labelled: Sequence[Photo], count: int) -> list[Example]:
    """Made-up hands, for the closed fingers and the grounds that the photographs lack."""
    random, outlines = np.random.default_rng(0), [photo.outline_mm for photo in labelled]
    scenes = (draw_scene(outlines, DRAWN_WIDTH, random) for _ in range(count))
    return [
        Example(Pyramid(scene.greys), scene.outline, scene.pixels_per_mm)
        for scene in scenes
        if scene.outline is not None and not scene.hidden
    ]
