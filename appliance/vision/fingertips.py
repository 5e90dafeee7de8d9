"""Whether a digit ends in its own tip. Where something covers it, it ends in a straight edge."""

from dataclasses import replace

import numpy as np

from appliance.vision.digits import Digit
from appliance.vision.edges import EdgeFinder

SHAFT_MM = np.array([4.0, 6, 8])  # depths at which a digit has most of its width
ASIDE = np.array([-0.6, -0.3, 0, 0.3, 0.6])  # of its radius: where its end is found
GROUND_MM, SEARCH_MM, LINES = 5.0, 3.0, 5
LEAST_BULGE = 0.035  # of the radius; a half circle has 0.2


def bulge(digit: Digit, finder: EdgeFinder, per_mm: float) -> float:
    """How far the end strays from a straight line, in radii."""
    digit = replace(digit, tip=digit.end)
    shaft = (digit.contour.points[digit.places(SHAFT_MM * per_mm)] - digit.tip) @ digit.across
    radius = np.ptp(shaft, axis=1).mean() / 2 + 1e-6
    expected = digit.at(np.full(len(ASIDE), 0.5 * per_mm), shaft.mean() + ASIDE * radius)
    ends = np.stack([expected, expected], axis=1)  # each profile enters and leaves by the tip
    found = finder.find(
        ends, np.broadcast_to(-digit.along, ends.shape), GROUND_MM, SEARCH_MM, LINES
    )
    depths = digit.depth_of(found.points[:, 0])
    return float(np.ptp(depths - ASIDE * (ASIDE @ depths) / (ASIDE @ ASIDE)) / radius)
