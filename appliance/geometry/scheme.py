"""The names of everything that is measured, in the order of a measurement's array."""

import numpy as np

from appliance.geometry.landmarks import FINGERS

VERSION = 2  # raised when a name comes to mean something else: see `matching/upgrades.py`

# Depths from each fingertip. A tip is found far more surely than a root, so they are not shares
# of the length. The thumb has none: it rolls, and its width follows the pose more than the person.
STATIONS_MM = {
    finger: (3, 5, *range(8, deepest + 1, 4))
    for finger, deepest in zip(FINGERS, (56, 60, 56, 44), strict=True)
}
WIDTHS = {f: tuple(f"{f}_width_{at}mm" for at in STATIONS_MM[f]) for f in FINGERS}
# How far the finger's middle lies from its straight axis, towards the little finger's side.
BENDS = {f: tuple(f"{f}_bend_{at}mm" for at in STATIONS_MM[f]) for f in FINGERS}
PALM_AXES = ("palm_width", "web_to_palm_side")
THICKNESSES = ("finger_thickness", "palm_thickness")

# Jain et al.'s 16 axes, measured between edges.
AXES = (
    *(f"{finger}_width_{at}mm" for finger in FINGERS[:3] for at in (16, 28)),
    *("little_width_12mm", "little_width_20mm"),
    *(f"{finger}_length" for finger in FINGERS),
    *PALM_AXES,
    *THICKNESSES,
)

# Gross et al.'s 14 distances, each between the centres of two groups of fitted landmarks.
DISTANCES = {
    "thumb_root_to_tip": ((1, 11), (6,)),
    "index_root_to_tip": ((12, 22), (17,)),
    "middle_root_to_tip": ((22, 32), (27,)),
    "ring_root_to_tip": ((32, 42), (37,)),
    "little_root_to_tip": ((42, 52), (47,)),
    "wrist_to_thumb_valley": ((0, 55), (11,)),
    "wrist_to_index_valley": ((0, 55), (22,)),
    "wrist_to_middle_valley": ((0, 55), (32,)),
    "wrist_to_ring_valley": ((0, 55), (42,)),
    "hand_length": ((0, 55), (27,)),
    "hand_width": ((12,), (52,)),
    "valley_span": ((22,), (42,)),
    "heel_width": ((11,), (54,)),
    "wrist_width": ((0,), (55,)),
}

WEB_STEPS = ("middle_web_step", "ring_web_step")  # how much deeper its web on the thumb's side is
ROOT_SPANS = ("index_to_middle", "middle_to_ring", "ring_to_little")
PALM_STATIONS_MM = (12, 20, 28, 36, 44, 52)  # behind the webs
PALM_SIDE = tuple(f"palm_side_{at}mm" for at in PALM_STATIONS_MM)
DETAILS = (
    *(name for names in WIDTHS.values() for name in names if name not in AXES),
    *(name for names in BENDS.values() for name in names),
    *WEB_STEPS,
    *ROOT_SPANS,
    *PALM_SIDE,
)
NAMES = (*AXES, *DISTANCES, *DETAILS)
INDEX = {name: index for index, name in enumerate(NAMES)}
SIDE_VIEW = np.array([INDEX[name] for name in THICKNESSES])
TOP_VIEW = np.delete(np.arange(len(NAMES)), SIDE_VIEW)
