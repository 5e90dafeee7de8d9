"""Finds a pair of edges on one profile, near where they are expected."""

from typing import NamedTuple

import numpy as np

from appliance.geometry.arrays import Complexes, Grey, Singles
from appliance.vision.kernel import kernel
from appliance.vision.profile import VARIANCE_FLOOR, most_likely_segments, subsample_edge
from appliance.vision.sampling import Octave, read_profiles

STEP_MM = 0.25
SKIN = 20  # steps into the hand that a profile reads; skin further in says nothing of the edge
RAMP = 8  # steps over which the lens and a finger's own shading spread its edge
CURVED = 7  # parallel lines, a step apart, that can be averaged where the outline bends


class Search(NamedTuple):
    ground: int  # steps of it that a profile takes in, at each end
    reach: int  # steps that an edge may lie from where it is expected
    lines: int  # averaged side by side: the straighter the outline, the more there can be


class Edge(NamedTuple):
    point: complex
    slope: float  # grey levels to a millimetre, unsigned


@kernel
def find_edges(
    octave: Octave,
    expected: tuple[complex, complex],
    outwards: tuple[complex, complex],
    search: Search,
) -> tuple[Edge, Edge]:
    """The profile enters the hand at one expected point and leaves it at the other."""
    half = SKIN + search.ground
    places, asides = np.empty(2 * half, np.complex128), np.empty(2 * half, np.complex128)
    steps = outwards[0] * octave.step, outwards[1] * octave.step
    for out in range(half):
        for side, at in enumerate((half - 1 - out, half + out)):
            places[at] = expected[side] / octave.pixel + (out - SKIN + 0.5) * steps[side]
            asides[at] = 1j * steps[side]
    profile = read_band(octave.image, places, asides, search.lines)
    start, end, reach = search.ground, half + SKIN, search.reach
    entered, left = most_likely_segments(
        profile, (start - reach, start + reach), (end - reach, end + reach), VARIANCE_FLOOR
    )
    first, falling, _ = subsample_edge(profile, entered, RAMP)
    last, rising, _ = subsample_edge(profile, left, RAMP)
    return (
        Edge(expected[0] - (first - start + 0.5) * octave.pixel * steps[0], abs(falling) / STEP_MM),
        Edge(expected[1] + (last - end + 0.5) * octave.pixel * steps[1], abs(rising) / STEP_MM),
    )


@kernel
def read_band(image: Grey, places: Complexes, asides: Complexes, lines: int) -> Singles:
    """The grey at each place, as the mean of a few samples to either side of it."""
    starts, means = places.copy(), np.zeros(len(places), np.float32)
    for at in range(len(places)):
        starts[at] -= (lines - 1) / 2 * asides[at]
    greys = read_profiles(image, starts, asides, lines)
    for line in range(lines):
        for at in range(len(places)):
            means[at] += greys[line, at] / np.float32(lines)
    return means


def read_line(image: Grey, start: complex, step: complex, count: int) -> Singles:
    return read_band(image, start + step * np.arange(count), np.full(count, 1j * step), CURVED)
