"""Whether a digit ends in its own tip. Where something covers it, it ends in a straight edge."""

import numpy as np

from appliance.vision.digits import Digit
from appliance.vision.edges import Search, find_edges
from appliance.vision.sampling import Octave

SHAFT_MM = np.array([4.0, 6, 8])  # depths at which a digit has most of its width
ASIDE = (-0.6, -0.3, 0, 0.3, 0.6)  # of its radius: where its end is found
SEARCH = Search(ground=20, reach=12, lines=5)
LEAST_BULGE = 0.035  # of the radius; a half circle has 0.2


def bulge(digit: Digit, octave: Octave, per_mm: float) -> float:
    """How far the end strays from a straight line, in radii."""
    digit = digit._replace(tip=digit.end)
    shaft = ((digit.sides(SHAFT_MM * per_mm) - digit.tip) / digit.across).real.tolist()
    radius = sum(abs(second - first) for first, second in shaft) / (2 * len(shaft)) + 1e-6
    middle = sum(map(sum, shaft)) / (2 * len(shaft))
    depths, outwards = [], (-digit.along, -digit.along)  # each profile enters and leaves by the tip
    for aside in ASIDE:
        expected = digit.tip + 0.5 * per_mm * digit.along + (middle + aside * radius) * digit.across
        edge, _ = find_edges(octave, (expected, expected), outwards, SEARCH)
        depths.append((aside, digit.depth_of(edge.point)))
    slant = sum(aside * depth for aside, depth in depths) / sum(aside**2 for aside in ASIDE)
    strays = [depth - aside * slant for aside, depth in depths]
    return (max(strays) - min(strays)) / radius
