"""The reference rig, from its dimensions.

Fingers point along -x. A right hand lies palm down, with its little finger towards the mirror.
"""

import math

import numpy as np

from appliance.geometry.rig import Camera, Mirror, Rig

BOARD = (-150.0, -150.0, 150.0, 90.0)  # least x and y, greatest x and y
CAMERA_HEIGHT = 400.0
# Of the reflected camera. Between a finger's top and a palm's, depth hardly changes either.
MIRROR_EYE_HEIGHT = 21.0
PEGS = np.array([(-4.0, -64.0), (-43.0, -26.0), (-32.0, 1.0), (-44.0, 7.0), (-23.0, 29.5)])
PEG_DIAMETER, PEG_HEIGHT = 5.0, 10.0


def reference_rig(board_level: float = 205.0) -> Rig:
    camera = Camera(
        size=(2304, 1296),
        focal_px=1740.0,
        centre_px=(1151.5, 647.5),
        position=(0.0, 0.0, CAMERA_HEIGHT),
        rotation=(math.pi, 0.0, 0.0),
        board_box=(504, 264, 1800, 1296),
    )
    foot = BOARD[3]
    reach = math.sqrt(foot**2 + CAMERA_HEIGHT**2 - MIRROR_EYE_HEIGHT**2)
    towards_camera = np.array([0, -foot - reach, CAMERA_HEIGHT - MIRROR_EYE_HEIGHT])
    normal = towards_camera / np.linalg.norm(towards_camera)
    mirror = Mirror(
        point=(0.0, foot, 0.0), normal=normal.round(6).tolist(), box=(504, 16, 1800, 256)
    )
    head_height = PEG_HEIGHT - PEG_DIAMETER / 2
    heads = Rig(camera=camera).top_view.project([(*peg, head_height) for peg in PEGS])
    return Rig(
        camera=camera,
        mirror=mirror,
        pegs=heads.round(1).tolist(),
        peg_diameter_mm=PEG_DIAMETER,
        board_level=board_level,
    )
