"""How high the hand stands, from its side in the mirror."""

import numpy as np

from appliance.geometry.arrays import Grey, Points, Singles, as_complex
from appliance.geometry.polyline import arc_lengths
from appliance.geometry.rig import Box
from appliance.geometry.view import View
from appliance.vision.algebra import quantile
from appliance.vision.edges import STEP_MM, read_line
from appliance.vision.profile import VARIANCE_FLOOR, most_likely_segments, subsample_edge
from appliance.vision.scrutiny import inside

HEIGHTS_MM = np.arange(-3, 60, STEP_MM)
RAMP = 4  # steps; any more would reach the outline of a nearer finger
LEAST_MM = 8.0  # anything lower is the board's far edge, or is not flesh
LEAST_SLOPE = 8.0  # grey levels to a millimetre
SKIN, BACKDROP = (-28, -8), (6, 16)  # steps from the upper edge


def thickness_at(frame: Grey, view: View, box: Box, foot: Points) -> tuple[float, Points] | None:
    """The height of the hand over a point of the board, and that axis's ends in pixels.

    The profile runs up through board, hand and backdrop. Only its upper edge is used: the
    lower one lies in shadow and behind pegs, and calibration already says where the board is.
    """
    pixels = view.project(np.column_stack([np.tile(foot, (len(HEIGHTS_MM), 1)), HEIGHTS_MM]))
    in_mirror = inside(box, as_complex(pixels), 0.0)
    pixels, heights = pixels[in_mirror], HEIGHTS_MM[in_mirror]
    count = len(heights)
    if count * STEP_MM < 2 * LEAST_MM:
        return None
    along = arc_lengths(pixels)  # perspective spaces the heights unevenly
    first, last = complex(*pixels[0]), complex(*pixels[-1])
    profile = read_line(frame, first, (last - first) / (count - 1), count)
    # If the hand hides the board, only two segments are real and the upper boundary is noise.
    for boundary in reversed(most_likely_segments(profile, (0, count), (0, count), VARIANCE_FLOOR)):
        edge, slope, _ = subsample_edge(profile, boundary, RAMP)
        height = float(np.interp(edge / (count - 1), along / along[-1], heights))
        if (
            height >= LEAST_MM
            and abs(slope) / STEP_MM >= LEAST_SLOPE
            and _is_solid(profile, round(edge))
        ):
            return height, view.project([(*foot, 0), (*foot, height)])
    return None


def _is_solid(profile: Singles, edge: int) -> bool:
    """Under a card that is held at a hand's height, the backdrop shows again."""
    greys = profile.take(edge + np.arange(SKIN[0], BACKDROP[1]), mode="clip").astype(float)
    contrast = np.abs(greys - quantile(greys[BACKDROP[0] - SKIN[0] :], 0.5))
    skin, beyond = np.split(contrast, [SKIN[1] - SKIN[0]])
    return bool(quantile(skin, 0.5) > beyond.max() / 4)
