"""A small network that finds a hand's landmarks roughly, whichever hand it is and however it lies.

It looks at the whole board, then again at the hand alone, turned upright.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from appliance.geometry.arrays import Floats, Points, Singles
from appliance.geometry.polyline import mean_distance
from appliance.vision.aam.outlines import Outlines
from appliance.vision.board_image import BoardImage
from appliance.vision.elementary import exp
from appliance.vision.kernel import kernel
from appliance.vision.sampling import Pyramid
from appliance.vision.window import CELL, Window

MOST_LOOKS = 4
SETTLED = 5.0  # window pixels that a look moved the landmarks, on average
LEAST_CHANCE = 0.6  # the landmarks' mean: under this there is no hand
REACH = 2  # cells about a landmark's likeliest, over which its place is averaged


@dataclass(frozen=True)
class Sighting:
    outline: Points  # the likeliest hand near the landmarks, in the frame's pixels
    chances: Floats  # that each landmark can be seen, and lies near where it was found


class Locator:
    def __init__(self, network: bytes) -> None:
        with _without_standard_error():  # LiteRT announces its delegate there
            self._interpreter = Interpreter(model_content=network, num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._output = self._interpreter.get_output_details()[0]["index"]

    def find(self, board: BoardImage, shape: Outlines) -> Sighting | None:
        pyramid = Pyramid(board.greys)
        seen = self._look(pyramid, Window.whole(board.greys.shape), shape)
        for _ in range(MOST_LOOKS - 1):
            before, window = seen, Window.upright(seen.outline)
            seen = self._look(pyramid, window, shape)
            moved = mean_distance(seen.outline, before.outline)
            if moved < SETTLED * window.pixel:
                break
        if seen.chances.mean() > LEAST_CHANCE:
            return Sighting(board.in_frame(seen.outline), seen.chances)
        return None

    def _look(self, pyramid: Pyramid, window: Window, shape: Outlines) -> Sighting:
        self._interpreter.set_tensor(self._input, window.cut(pyramid)[None, ..., None])
        self._interpreter.invoke()
        cells, chances = _peaks(self._interpreter.tensor(self._output)()[0])
        errors_mm = 0.7 + 12 * (1 - chances)
        points = window.to_frame((cells + 0.5) * CELL - 0.5)
        return Sighting(shape.nearest(points, errors_mm), chances)


@kernel
def _peaks(logits: Singles) -> tuple[Points, Floats]:
    """Each landmark's place in cells, and the chance that it is there."""
    rows, columns, count = logits.shape
    cells = logits.reshape(-1, count)
    highest, peaks = cells[0].copy(), np.zeros(count, np.int32)
    for cell in range(len(cells)):
        for landmark in range(count):
            is_higher = cells[cell, landmark] > highest[landmark]
            peaks[landmark] = np.int32(cell) if is_higher else peaks[landmark]
            highest[landmark] = cells[cell, landmark] if is_higher else highest[landmark]
    totals = np.zeros(count, np.float32)
    for cell in range(len(cells)):
        for landmark in range(count):
            totals[landmark] += exp(cells[cell, landmark] - highest[landmark])
    places, chances = np.empty((count, 2)), np.empty(count)
    for landmark in range(count):
        peak_row, peak_column = divmod(peaks[landmark], columns)
        x = y = near = 0.0
        for row in range(max(peak_row - REACH, 0), min(peak_row + REACH + 1, rows)):
            for column in range(max(peak_column - REACH, 0), min(peak_column + REACH + 1, columns)):
                odds = float(exp(logits[row, column, landmark] - highest[landmark]))
                x, y, near = x + odds * column, y + odds * row, near + odds
        places[landmark, 0], places[landmark, 1] = x / near, y / near
        chances[landmark] = near / totals[landmark]
    return places, chances


@contextmanager
def _without_standard_error() -> Iterator[None]:
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
