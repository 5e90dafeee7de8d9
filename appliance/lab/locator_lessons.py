"""An endless supply of windows on hands, each with its outline."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Points, Singles
from appliance.lab.drawing.scenes import Scene, draw_scene
from appliance.lab.photo_sets import Photo
from appliance.vision.sampling import Pyramid
from appliance.vision.window import Window

BATCH = 32
WIDTH = 272  # of a scene, in pixels
POOL, FRESH = 1500, 6  # scenes; drawing one costs more than learning from it
PHOTOGRAPHED_SHARE, UPRIGHT_SHARE, MISTAKEN_SHARE = 0.05, 0.55, 0.2


def lessons(photos: Sequence[Photo], random: Generator) -> Iterator[tuple[Singles, Points]]:
    """Batches of windows, and their outlines in window pixels: NaN for what is not there."""
    examples = [photo.outline_mm for photo in photos]
    photographed = [_shrunk(photo) for photo in photos]
    drawn: list[Scene] = []
    while True:
        drawn = [*drawn[-POOL:], *(draw_scene(examples, WIDTH, random) for _ in range(FRESH))]
        sources = (
            photographed if random.random() < PHOTOGRAPHED_SHARE else drawn for _ in range(BATCH)
        )
        batch = [_lesson(source[random.integers(len(source))], random) for source in sources]
        windows, outlines = zip(*batch, strict=True)
        yield np.array(windows), np.array(outlines)


def _shrunk(photo: Photo) -> Scene:
    assert photo.outline is not None
    greys = photo.read()
    scale = WIDTH / max(greys.shape)
    small = cv2.resize(greys, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Scene(
        np.asarray(small, np.uint8),
        (photo.outline + 0.5) * scale - 0.5,
        photo.rig.pixels_per_mm * scale,
    )


def _lesson(scene: Scene, random: Generator) -> tuple[Singles, Points]:
    if scene.outline is not None and random.random() < UPRIGHT_SHARE:
        window = Window.upright(scene.outline)
        if random.random() < MISTAKEN_SHARE:  # as after a first look that was wrong
            window = _disturbed(window, _turn(random.normal(0, 0.4)) * [[-1], [1]], 0.14, random)
        else:
            window = _disturbed(window, _turn(random.normal(0, 0.15)), 0.08, random)
    else:
        square = _turn(random.integers(4) * np.pi / 2) * [[random.choice((1, -1))], [1]]
        window = _disturbed(Window.whole(scene.greys.shape), square, 0.02, random)
    tones = 255 * np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.25))
    greys = window.cut(Pyramid(tones.astype(np.uint8)[scene.greys]))
    if scene.outline is None:
        return greys, np.full((landmarks.COUNT, 2), np.nan)
    outline = window.from_frame(scene.outline)
    outline[list(scene.hidden)] = np.nan
    return greys, outline


def _disturbed(window: Window, turn: Floats, amount: float, random: Generator) -> Window:
    centre = window.centre + random.normal(0, 50 * amount, 2) @ window.axes
    return Window(centre, np.exp(random.normal(0, amount)) * turn @ window.axes)


def _turn(angle: float) -> Floats:
    return np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
