"""The names of everything that is measured, in the order of a measurement's array."""

from appliance.vision.landmarks import FINGERS

VERSION = 1  # raised when a name comes to mean something else

# Where each finger's width is taken, in percent of its length from the tip. The thumb's is
# not: it rolls onto its side, and its width follows the pose more than the person.
STATIONS = (12, 18, 24, 30, 37, 44, 52, 60, 68, 76)
WIDTHS = {finger: tuple(f"{finger}_width_{at}" for at in STATIONS) for finger in FINGERS}
TIP_CHORDS = {finger: f"{finger}_tip_chord" for finger in FINGERS}
PALM_AXES = ("palm_width", "web_to_palm_side")
THICKNESSES = ("finger_thickness", "palm_thickness")

# Jain et al.'s 16 axes, measured between edges.
AXES = (
    *(f"{finger}_width_{at}" for finger in FINGERS for at in (18, 37)),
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

# The rest of each finger's widths, and the chord between the two corners of its tip.
DETAILS = (
    *(name for names in WIDTHS.values() for name in names if name not in AXES),
    *TIP_CHORDS.values(),
)
NAMES = (*AXES, *DISTANCES, *DETAILS)
INDEX = {name: index for index, name in enumerate(NAMES)}
SIDE_VIEW = [INDEX[name] for name in THICKNESSES]
TOP_VIEW = [index for index in INDEX.values() if index not in SIDE_VIEW]
