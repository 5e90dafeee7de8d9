"""What a built unit's camera sees. The lens is OpenCV's, as a check on Handgate's own."""

from dataclasses import replace
from functools import cache, lru_cache

import cv2
import numpy as np

from appliance.calibration import target
from appliance.geometry import board
from appliance.geometry.arrays import Floats, Points, Singles
from appliance.geometry.view import View
from appliance.simulator import raycast
from appliance.simulator.builds import Build, HeldTarget, Triple
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.scene import BACKDROP, HOUSING, lighting, solids, window

PAPER, INK, DIRT = 0.8, 0.05, 0.3  # the share of light reflected
TARGET_MARGIN_MM = 4
_TEXELS_PER_MM = 4
_BORDER = 128  # pixels round the pinhole's picture, which a lens may draw in
_SUBPIXELS = 4  # bits


def render_sharp(
    build: Build,
    conditions: Conditions,
    subject: tuple[Hand, Pose] | HeldTarget | None,
    shrink: int,
) -> Singles:
    """All but the lens's blur, which is all that a change of focus changes."""
    rays = _rays(build.size, build.focal_px, build.centre_px, build.distortion, shrink)
    build = build.but(
        size=tuple(side + 2 * _BORDER for side in build.size),
        centre_px=tuple(each + _BORDER for each in build.centre_px),
    )
    top = _pinhole_of(build)
    point = np.array([0, board.BOARD[3], 0])
    normal = board.mirror_normal(build.position, build.eye_height)
    frame = np.full((build.size[1] // shrink, build.size[0] // shrink), HOUSING, np.float32)
    hand, pose = subject if isinstance(subject, tuple) else (None, Pose())
    spheres, reflectances = solids(hand, pose)
    lamp = np.add(conditions.lamp, build.position) - (0, 0, board.CAMERA_HEIGHT)  # beside the lens
    conditions = replace(conditions, lamp=tuple(lamp.tolist()))

    glass = board.mirror_outline(point, normal)
    box = _box_round(top.project(glass), build)
    in_mirror, side = window(frame, top.reflected(point, normal), box, shrink)
    picture = np.full_like(in_mirror, conditions.board * BACKDROP)
    _fill(picture, side.project(board.outline()), conditions.board * (1 - conditions.shadow))
    raycast.draw(picture, side, spheres, reflectances, lamp)
    if isinstance(subject, HeldTarget):
        _draw_target(picture, side, subject)
    is_glass = _fill(np.zeros_like(picture), side.project(glass), 1) > 0
    in_mirror[is_glass] = picture[is_glass]

    from_above, view = window(frame, top, _box_round(top.project(board.outline()), build), shrink)
    is_board = _fill(np.zeros_like(from_above), view.project(board.outline()), 1) > 0
    picture = np.full_like(from_above, conditions.board)
    marks = [(x, y, board.MARK_DIAMETER / 2) for x, y in board.MARKS]
    for blots, shade in ((marks, INK), (build.dirt, DIRT)):
        for blot in blots:
            _draw_blot(picture, view, blot, shade)
    picture *= lighting(picture.shape, view, spheres, conditions)
    raycast.draw(picture, view, spheres, reflectances, lamp)
    from_above[is_board] = picture[is_board]
    if isinstance(subject, HeldTarget):
        _draw_target(*window(frame, top, (0, 0, *build.size), shrink), subject)

    bent = cv2.remap(frame, *rays, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(bent.clip(0, out=bent), np.float32)


def _pinhole_of(build: Build) -> View:
    downwards = np.diag([1.0, -1, -1]) @ _turn(build.turn_degrees).T
    rotation = cv2.Rodrigues(downwards)[0].ravel()
    return View.pinhole(build.focal_px, build.centre_px, build.position, rotation)


def _turn(degrees: Triple) -> Floats:
    x, y, z = (cv2.Rodrigues(axis)[0] for axis in np.diag(np.radians(degrees)))
    return np.asarray(z @ y @ x, float)


@lru_cache(4)
def _rays(
    size: tuple[int, int],
    focal: float,
    centre: tuple[float, float],
    distortion: tuple[float, ...],
    shrink: int,
) -> tuple[Singles, Singles]:
    """For each pixel of the picture, the pinhole's pixel that it shows."""
    x, y = ((each + 0.5) / shrink - 0.5 for each in centre)
    matrix = np.array([[focal / shrink, 0, x], [0, focal / shrink, y], [0, 0, 1]])
    small = size[0] // shrink, size[1] // shrink
    across, down = cv2.initInverseRectificationMap(
        matrix, np.array(distortion), np.eye(3), matrix, small, cv2.CV_32FC1
    )
    return np.add(across, _BORDER // shrink), np.add(down, _BORDER // shrink)


def _box_round(pixels: Points, build: Build) -> tuple[int, int, int, int]:
    first, last = np.clip([pixels.min(axis=0), pixels.max(axis=0) + 8], 0, build.size).astype(int)
    return first[0], first[1], last[0], last[1]


def _fill(canvas: Singles, corners: Points, value: float) -> Singles:
    points = np.round(corners * (1 << _SUBPIXELS)).astype(np.int32)
    cv2.fillConvexPoly(canvas, points, value, shift=_SUBPIXELS)
    return canvas


def _draw_blot(canvas: Singles, view: View, blot: Triple, shade: float) -> None:
    x, y, radius = blot
    centre, rim = view.project([(x, y, 0), (x + radius, y, 0)])
    radius_px = np.linalg.norm(rim - centre)
    first = np.maximum(centre - radius_px - 2, 0).astype(int)
    patch = canvas[first[1] :, first[0] :][: int(2 * radius_px) + 6, : int(2 * radius_px) + 6]
    rows, columns = np.indices(patch.shape) + (first - centre)[::-1, None, None]
    patch += (radius_px + 0.5 - np.hypot(rows, columns)).clip(0, 1) * (shade - patch)


def _draw_target(canvas: Singles, view: View, held: HeldTarget) -> None:
    step, (left, top) = 1 / _TEXELS_PER_MM, target.TOP_LEFT
    corner = (left - TARGET_MARGIN_MM + step / 2, top + TARGET_MARGIN_MM - step / 2)
    on_paper = np.diag([*held.printed, 1]) @ [
        [step, 0, corner[0]],
        [0, -step, corner[1]],
        [0, 0, 1],
    ]
    on_board = np.column_stack([_turn(held.turn_degrees)[:, :2], held.origin])
    homography = view.projection @ np.vstack([on_board, (0, 0, 1)]) @ on_paper
    cv2.warpPerspective(
        _sheet(), homography, canvas.shape[::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT
    )


@cache
def _sheet() -> Singles:
    light = np.where(target.pattern(_TEXELS_PER_MM), PAPER, INK)
    padded = np.pad(light, TARGET_MARGIN_MM * _TEXELS_PER_MM, constant_values=PAPER)
    return np.asarray(cv2.GaussianBlur(padded, (0, 0), 0.6), np.float32)
