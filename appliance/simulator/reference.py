"""The reference rig: the board's design, under a perfect camera."""

import math

from appliance.geometry import board
from appliance.geometry.rig import Camera, Mirror, Rig
from appliance.simulator.builds import Build


def reference_rig() -> Rig:
    design = Build()
    camera = Camera(
        size=design.size,
        focal_px=design.focal_px,
        centre_px=design.centre_px,
        position=design.position,
        rotation=(math.pi, 0.0, 0.0),
        board_box=(504, 264, 1800, 1296),
    )
    normal = board.mirror_normal(camera.position, design.eye_height)
    mirror = Mirror(
        point=(0.0, board.BOARD[3], 0.0), normal=normal.round(6).tolist(), box=(504, 16, 1800, 256)
    )
    heads = Rig(camera=camera).top_view.project(board.PEG_HEADS)
    return Rig(
        camera=camera,
        mirror=mirror,
        pegs=heads.round(1).tolist(),
        peg_diameter_mm=board.PEG_DIAMETER,
        board_level=205.0,
    )
