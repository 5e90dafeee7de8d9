"""Training examples for the appearance model, on more grounds than the photographs had."""

from collections.abc import Sequence

import cv2
import numpy as np

from appliance.files.photos import read_photo
from appliance.lab.aam_training import Example
from appliance.lab.labelling import skin_mask
from appliance.lab.photo_sets import Photo
from appliance.vision.arrays import Grey
from appliance.vision.sampling import Pyramid


def as_photographed(photos: Sequence[Photo]) -> list[Example]:
    return [_example(photo, read_photo(photo.path)) for photo in photos]


def on_other_grounds(photos: Sequence[Photo]) -> list[Example]:
    """Each hand cut out and laid on a plain board, so that no one rig's look is learnt."""
    random = np.random.default_rng(0)
    return [_example(photo, _regrounded(photo, random)) for photo in photos]


def _example(photo: Photo, image: Grey) -> Example:
    assert photo.outline is not None
    return Example(Pyramid(image), photo.outline, photo.rig.pixels_per_mm)


def _regrounded(photo: Photo, random: np.random.Generator) -> Grey:
    per_mm = photo.rig.pixels_per_mm
    skin = cv2.GaussianBlur(skin_mask(photo).astype(np.float32), (0, 0), 0.25 * per_mm)
    cast = np.roll(skin, tuple(np.rint(random.normal(0, per_mm, 2)).astype(int)), axis=(0, 1))
    shadow = random.uniform(0, 0.4) * cv2.blur(cast, (round(4 * per_mm),) * 2)
    board = random.uniform(140, 240) * (1 - shadow) + random.normal(0, 2, skin.shape)
    hand = read_photo(photo.path) * random.uniform(0.5, 1.15)
    return np.asarray((board + skin * (hand - board)).clip(0, 255), np.uint8)
