"""A rendered hand's exact dimensions, along the axes that a reading laid on it."""

import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Floats, Points
from appliance.geometry.polyline import quarter_turn, unit
from appliance.geometry.reading import Reading
from appliance.geometry.rig import Rig
from appliance.simulator.conditions import DARK_BOARD, LIGHT_BOARD
from appliance.simulator.hands import DARKEST_SKIN, LIGHTEST_SKIN

# Nearer to a tip its sides close in, and a width there says more of the tip's place.
WIDTHS = (*(name for names in scheme.WIDTHS.values() for name in names[2:]), "palm_width")
EXTREMES = {
    "lightest skin, light board": (LIGHTEST_SKIN, LIGHT_BOARD),
    "darkest skin, light board": (DARKEST_SKIN, LIGHT_BOARD),
    "lightest skin, dark board": (LIGHTEST_SKIN, DARK_BOARD),
    "darkest skin, dark board": (DARKEST_SKIN, DARK_BOARD),
}


def errors(reading: Reading, rig: Rig, solid: Floats) -> dict[str, float]:
    """Measured less true millimetres, for each measurement taken across the hand."""
    truths = {}
    for name, ends in reading.segments.items():
        if name in scheme.THICKNESSES and rig.side_view:
            truths[name] = height_over(solid, rig.side_view.unproject(ends[0]))
        elif name in WIDTHS or name in scheme.PALM_AXES:
            middle = rig.top_view.unproject(ends.mean(axis=0))
            level = solid[np.linalg.norm(solid[:, :2] - middle, axis=1).argmin(), 2]
            truths[name] = width_along(solid, rig.top_view.unproject(ends, level))
    assert reading.millimetres is not None
    return {name: reading.millimetres[scheme.INDEX[name]] - true for name, true in truths.items()}


def height_over(solid: Floats, point: Points) -> float:
    caps = solid[:, 3] ** 2 - ((solid[:, :2] - point) ** 2).sum(axis=1)
    return float((solid[caps > 0, 2] + np.sqrt(caps[caps > 0])).max())


def width_along(solid: Floats, ends: Points) -> float:
    """The unbroken stretch of flesh, seen from straight above, around the middle of a line."""
    along, offsets = unit(ends[1] - ends[0]), solid[:, :2] - ends.mean(axis=0)
    chords = solid[:, 3] ** 2 - (offsets @ quarter_turn(along)) ** 2
    centres, halves = (offsets @ along)[chords > 0], np.sqrt(chords[chords > 0])
    starts, stops = centres - halves, centres + halves
    stretch, wider = None, (0.0, 0.0)
    while wider != stretch:
        stretch = wider
        touching = (starts <= stretch[1]) & (stops >= stretch[0])
        wider = (starts[touching].min(), stops[touching].max())
    return float(wider[1] - wider[0])
