"""Draws a reading's fit and axes over its frame."""

import cv2
import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Grey, Points
from appliance.geometry.reading import Reading

Colour = tuple[int, int, int]  # red, green, blue
OUTLINE, AXIS, OTHER_AXIS, DISTANCE = (0, 200, 255), (255, 90, 40), (60, 200, 90), (200, 130, 255)
_FRACTION_BITS = 4


def draw_reading(frame: Grey, reading: Reading) -> Grey:
    """An RGB picture."""
    picture = np.repeat(frame[..., None], 3, axis=2)
    if reading.outline is not None:
        _draw(picture, reading.outline, OUTLINE, 1)
    for name, ends in reading.segments.items():
        if name in scheme.AXES:
            _draw(picture, ends, AXIS, 3)
        else:
            _draw(picture, ends, DISTANCE if name in scheme.DISTANCES else OTHER_AXIS, 1)
    if reading.reason:
        cv2.putText(picture, reading.reason, (16, 40), cv2.FONT_HERSHEY_SIMPLEX, 1, AXIS, 2)
    return picture


def _draw(picture: Grey, chain: Points, colour: Colour, thickness: int) -> None:
    points = np.rint(chain * (1 << _FRACTION_BITS)).astype(np.int32)
    cv2.polylines(picture, [points], False, colour, thickness, cv2.LINE_AA, _FRACTION_BITS)
