"""The 56 points of a hand's outline, numbered as in Stegmann and Gomez's labels.

They run from the wrist on the thumb's side, round each digit, to the wrist's other side.
The k-th point before a tip faces the k-th point after it, for k from 1 to `RUNGS`.
"""

import numpy as np

from appliance.geometry.arrays import Points, as_complex

COUNT = 56
RUNGS = 5
DIGITS = ("thumb", "index", "middle", "ring", "little")
FINGERS = DIGITS[1:]
TIP = dict(zip(DIGITS, (6, 17, 27, 37, 47), strict=True))
TIPS = list(TIP.values())
VALLEYS = [11, 22, 32, 42]
WRIST = [0, 55]
PALM_SIDE = slice(52, 56)  # the little finger's


def rungs(outline: Points, digit: str) -> Points:
    """Pairs of points that face each other across a digit, from its tip to its base."""
    steps = np.arange(1, RUNGS + 1)
    return np.stack([outline[TIP[digit] - steps], outline[TIP[digit] + steps]], axis=1)


def is_flipped(outline: Points) -> bool:
    """Whether the outline is the mirror image of the model's, which runs anticlockwise."""
    points = as_complex(outline)
    return bool((np.vdot(points[:-1], points[1:]) + points[-1].conjugate() * points[0]).imag > 0)


def flip_of(outline: Points) -> Points:
    """The factors that give an outline the model's handedness, and that undo that."""
    return np.array([-1.0 if is_flipped(outline) else 1.0, 1.0])


def unflipped(outline: Points) -> Points:
    return outline * flip_of(outline)
