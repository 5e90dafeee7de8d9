"""Finds the web at the bottom of the gap between two digits."""

import numpy as np

from appliance.geometry.arrays import Floats, Grey, Points
from appliance.geometry.polyline import unit
from appliance.vision.contour import Contour, Tracer
from appliance.vision.edges import STEP_MM
from appliance.vision.kernel import kernel
from appliance.vision.polyline import smoothed
from appliance.vision.profile import boundary_evidence
from appliance.vision.sampling import bilinear

SEARCH, REACH, ASIDE = 36, 6, 6  # steps: from the fitted web, about a boundary, across the gap
LIKELY_ERROR = 4.0 / STEP_MM  # of the fitted web
_RADII = np.array([5, 8, 25]) / STEP_MM


def find_web(tracer: Tracer, fitted: Points, before: Contour, after: Contour) -> Points:
    """`before` ends at the gap and `after` starts from it."""
    step = abs(tracer.step) * tracer.pixel
    sides = (
        _leaving(chain, fitted, _RADII * step) for chain in (before.points[::-1], after.points)
    )
    (near_a, low_a, high_a), (near_b, low_b, high_b) = sides
    outwards = unit(unit(high_a - low_a) + unit(high_b - low_b))
    middle = (near_a + near_b) / 2
    middle -= (middle - fitted) @ outwards * outwards
    unlike_skin = _unlike_skin(tracer.image, middle / tracer.pixel, outwards * abs(tracer.step))
    evidence = np.zeros(len(unlike_skin))
    boundary_evidence(unlike_skin, REACH, np.ptp(unlike_skin) ** 2 / 4 + 1, evidence)
    places = np.arange(len(evidence)) - SEARCH - REACH
    best = np.argmax(evidence * np.exp(-((places / LIKELY_ERROR) ** 2)))
    return np.asarray(middle + places[best] * step * outwards)


def _leaving(chain: Points, centre: Points, radii: Floats) -> Points:
    distances = np.maximum.accumulate(np.linalg.norm(chain - centre, axis=1))
    return np.asarray(chain[np.searchsorted(distances, radii).clip(0, len(chain) - 1)])


@kernel
def _unlike_skin(image: Grey, middle: Points, step: Points) -> Floats:
    """Out along the gap, the most that any grey across it differs from the skin behind the web."""
    strip = np.empty((2 * (SEARCH + REACH), 2 * ASIDE + 1))
    for row in range(len(strip)):
        for column in range(strip.shape[1]):
            out, aside = row - SEARCH - REACH + 0.5, column - ASIDE
            x, y = out * step[0] - aside * step[1], out * step[1] + aside * step[0]
            strip[row, column] = bilinear(image, middle[0] + x, middle[1] + y)
    differences = np.abs(smoothed(strip, 1.5) - np.median(strip[: SEARCH // 2]))
    return np.array([row.max() for row in differences])
