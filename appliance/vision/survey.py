"""Every edge of a fitted hand, and which of them can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Complexes, Mask, Points, as_complex
from appliance.geometry.landmarks import DIGITS, RUNGS
from appliance.geometry.rig import Rig
from appliance.vision.algebra import quantile
from appliance.vision.chains import direction, nearest_on
from appliance.vision.contour import trace, tracer_for
from appliance.vision.digits import Digit, register
from appliance.vision.edges import CURVED, STEP_MM, Edge, Search, find_edges
from appliance.vision.sampling import Octave, Pyramid
from appliance.vision.scrutiny import Scrutiny
from appliance.vision.webs import find_web

PALM_SEARCHES = Search(ground=16, reach=12, lines=11), Search(ground=16, reach=12, lines=CURVED)

# The landmarks along which each digit is traced. The outer fingers run on into the palm's sides.
STRETCHES = {name: slice(tip - RUNGS, tip + RUNGS + 1) for name, tip in landmarks.TIP.items()} | {
    "index": slice(landmarks.VALLEYS[0], landmarks.VALLEYS[1] + 1),
    "little": slice(landmarks.VALLEYS[3], None),
}


@dataclass(frozen=True)
class Survey:
    """Its points are the frame's pixels."""

    rig: Rig
    octave: Octave
    scrutiny: Scrutiny
    outline: Complexes  # as the model fitted it
    digits: dict[str, Digit]
    sound: dict[str, Mask]  # along each digit's contour
    webs: list[complex]  # the thumb's first
    roots: dict[str, complex]  # on each digit's axis, level with its webs
    palm: Complexes  # the two ends of each of `scheme.PALM_AXES`
    palm_is_sound: Mask

    @classmethod
    def of(cls, rig: Rig, pyramid: Pyramid, fitted: Points) -> Self:
        per_mm, outline = rig.pixels_per_mm, as_complex(fitted)
        octave = pyramid.for_steps_of(STEP_MM * per_mm)
        tracer = tracer_for(octave, outline, landmarks.is_flipped(fitted))
        contours = {name: trace(tracer, outline[stretch]) for name, stretch in STRETCHES.items()}
        slopes = np.abs(np.concatenate([each.slopes for each in contours.values()]))
        scrutiny = Scrutiny.of(rig, pyramid.image.shape, quantile(slopes, 0.5))
        sound = {
            name: scrutiny.sound(each.points, scrutiny.seen(each))
            for name, each in contours.items()
        }
        digits = {
            name: register(name, contours[name], outline, sound[name], per_mm) for name in DIGITS
        }
        gaps = zip(landmarks.VALLEYS, pairwise(contours.values()), strict=True)
        webs = [find_web(octave, outline.item(at), a.points, b.points) for at, (a, b) in gaps]
        own_webs = (webs[:1], webs[1:2], webs[1:3], webs[2:], webs[3:])
        roots = {
            name: digit.level_with(sum(own) / len(own))
            for (name, digit), own in zip(digits.items(), own_webs, strict=True)
        }
        palm, slopes = np.array([*_palm_edges(octave, outline)]).T.copy()
        is_sound = scrutiny.sound(palm, slopes.real > scrutiny.faint)
        palm, is_sound = palm.reshape(-1, 2), is_sound[::2] & is_sound[1::2]
        return cls(rig, octave, scrutiny, outline, digits, sound, webs, roots, palm, is_sound)


def _palm_edges(octave: Octave, outline: Complexes) -> Iterator[Edge]:
    """The ends of the axis behind the knuckles, then those of the one from the thumb's web."""
    thumb_side, web, index_side = outline[landmarks.VALLEYS[0] - 1 :][:3].tolist()
    knuckle = (index_side + web) / 2
    # Square to the far side, so that it does not matter where the fit slid along it.
    far, heel = nearest_on(outline[landmarks.PALM_SIDE], np.array([knuckle, web])).tolist()
    across = direction(far - knuckle)
    yield from find_edges(octave, (knuckle, far), (-across, across), PALM_SEARCHES[0])
    from_web = direction(direction(thumb_side - web) + direction(index_side - web))
    yield from find_edges(octave, (web, heel), (from_web, direction(heel - web)), PALM_SEARCHES[1])
