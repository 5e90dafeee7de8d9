"""What must not pass for a whole hand."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from appliance.geometry.arrays import Grey, Points
from appliance.geometry.landmarks import RUNGS, WRIST
from appliance.geometry.polyline import quarter_turn, unit
from appliance.lab.drawing.canvas import Canvas, oval


def curled(outline: Points, tips: Iterable[int], random: Generator) -> Points:
    """As seen from above, with these digits folded under."""
    result = outline.copy()
    for tip in tips:
        root = outline[[tip - RUNGS, tip + RUNGS]].mean(axis=0)
        along, digit = unit(outline[tip] - root), slice(tip - RUNGS + 1, tip + RUNGS)
        result[digit] -= np.outer((outline[digit] - root) @ along, along) * random.uniform(0.4, 0.8)
    return result


def cover_over(canvas: Canvas, outline: Points, tip: int) -> Points:
    """A card or a cloth over a fingertip: no wider than it, or right across the board."""
    random, per_mm = canvas.random, canvas.pixels_per_mm
    along = unit(outline[tip] - outline[[tip - 3, tip + 3]].mean(axis=0))
    edge = outline[tip] - random.uniform(5, 28) * per_mm * along
    along = unit(along + random.normal(0, 0.25) * quarter_turn(along)) * per_mm
    half_width, length = random.uniform((11, 32), (18, 50)) * random.choice((1, 1, 8))
    corners = np.array([(0, -1), (0, 1), (1, 1), (1, -1)]) * (length, half_width)
    return np.asarray(edge + corners @ (along, quarter_turn(along)))


def clutter(canvas: Canvas, outline: Points) -> Grey:
    """Nothing, or a lump where the palm would be, with a few sticks in it."""
    random, per_mm, cover = canvas.random, canvas.pixels_per_mm, canvas.blank()
    if random.random() < 0.7:
        centre = outline[[*WRIST, 22, 42]].mean(axis=0)
        canvas.fill(cover, oval(centre, *np.diag(random.uniform(25, 60, 2)) * per_mm))
        for end in centre + random.normal(0, 90 * per_mm, (random.integers(8), 2)):
            canvas.stroke(cover, [centre, end], 255, random.uniform(5, 30))
    return cover
