"""The reference rig with a hand on it, as light and then as a camera's picture."""

import math
from functools import lru_cache

import cv2
import numpy as np

from appliance.geometry.arrays import Floats, Grey, Singles
from appliance.geometry.board import BOARD, PEG_DIAMETER, PEG_HEIGHT, PEGS
from appliance.geometry.rig import Box, Rig
from appliance.geometry.view import View
from appliance.simulator import raycast
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.reference import reference_rig
from appliance.vision.profile import GAMMA

HOUSING, PEG = 0.03, 0.25  # the share of light reflected
BACKDROP = 0.85  # of what the board reflects
USUAL_GAIN = 0.85
PENUMBRA_MM = 2.0
_STRIP = 32  # rows: few enough to stay in the processor's cache


def render(
    rig: Rig, conditions: Conditions, hand: Hand | None, pose: Pose, shrink: int = 1
) -> Singles:
    """The light that reaches each pixel, in a frame `shrink` times smaller than the camera's."""
    assert rig.camera
    spheres, reflectances = solids(hand, pose)
    lamp = np.array(conditions.lamp)
    width, height = rig.camera.size
    frame = np.full((height // shrink, width // shrink), HOUSING, np.float32)

    board, view = window(frame, rig.top_view, rig.camera.board_box, shrink)
    board[:] = conditions.board * lighting(board.shape, view, spheres, conditions)
    raycast.draw(board, view, spheres, reflectances, lamp)
    if rig.mirror and rig.side_view:
        mirror, view = window(frame, rig.side_view, rig.mirror.box, shrink)
        horizon = view.project((0, BOARD[1], 0))[1]
        is_board = np.arange(len(mirror))[:, None] > horizon
        mirror[:] = conditions.board * np.where(is_board, 1 - conditions.shadow, BACKDROP)
        raycast.draw(mirror, view, spheres, reflectances, lamp)
    return blurred(frame, conditions.blur_px / shrink)


def blurred(light: Singles, pixels: float) -> Singles:
    return np.asarray(cv2.GaussianBlur(light, (0, 0), pixels), np.float32)


def expose(light: Singles, gain: float, noise: float, random: np.random.Generator) -> Grey:
    picture = np.empty(light.shape, np.uint8)
    for top in range(0, len(light), _STRIP):
        greys = 255 * cv2.pow(light[top : top + _STRIP] * np.float32(gain), 1 / GAMMA)
        greys = greys + noise * random.standard_normal(greys.shape, np.float32)
        picture[top : top + _STRIP] = greys.round().clip(0, 255)
    return picture


def photograph(hand: Hand | None, pose: Pose, conditions: Conditions, seed: int = 0) -> Grey:
    """One well-exposed, full-size frame of the reference rig."""
    light = render(reference_rig(), conditions, hand, pose)
    return expose(light, USUAL_GAIN, conditions.noise, np.random.default_rng(seed))


def solids(hand: Hand | None, pose: Pose) -> tuple[Floats, Floats]:
    radius = PEG_DIAMETER / 2
    heights = np.linspace(radius, PEG_HEIGHT - radius, 8)
    pegs = np.array([(x, y, z, radius) for x, y in PEGS for z in heights])
    if hand is None:
        return pegs, np.full(len(pegs), PEG)
    flesh = hand.solid(pose)
    return np.vstack([pegs, flesh]), np.repeat((PEG, hand.skin), (len(pegs), len(flesh)))


def window(frame: Singles, view: View, box: Box, shrink: int) -> tuple[Singles, View]:
    """The part of the frame in a box, and the view that has its pixels."""
    left, top, right, bottom = (side // shrink for side in box)
    centre = (1 / shrink - 1) / 2
    crop = np.array([[1 / shrink, 0, centre - left], [0, 1 / shrink, centre - top], [0, 0, 1]])
    return frame[top:bottom, left:right], View(crop @ view.projection)


def lighting(shape: tuple[int, ...], view: View, spheres: Floats, conditions: Conditions) -> Floats:
    """The board's share of the lamp: less towards its corners, and in shadow."""
    lamp = np.array(conditions.lamp)
    growth = lamp[2] / (lamp[2] - spheres[:, 2:3])
    centres = view.project(lamp + growth * (spheres[:, :3] - lamp))
    per_mm = float(np.ptp(view.project([(0, 0, 0), (1, 0, 0)])[:, 0]))
    is_shaded = np.zeros(shape, np.uint8)
    discs = np.column_stack([centres, per_mm * growth[:, 0] * spheres[:, 3]]).round().astype(int)
    for x, y, radius in discs.tolist():
        cv2.circle(is_shaded, (x, y), radius, 1, cv2.FILLED)
    shadow = is_shaded * np.float32(conditions.shadow)
    # Only what lies near a shadow is blurred.
    reaches = discs[:, 2:] + math.ceil(4 * PENUMBRA_MM * per_mm) + 2
    left, top = (discs[:, :2] - reaches).min(axis=0).clip(0)
    right, bottom = (discs[:, :2] + reaches + 1).max(axis=0).clip(0)
    if (near := shadow[top:bottom, left:right]).size:
        near[:] = cv2.GaussianBlur(near, (0, 0), PENUMBRA_MM * per_mm)
    x, y = view.project((lamp[0], lamp[1], 0))
    return np.asarray((1 - shadow) * _falloff(shape, x, y, per_mm * lamp[2]))


@lru_cache(4)
def _falloff(shape: tuple[int, ...], x: float, y: float, height: float) -> Floats:
    """From a lamp at this height over this place, all in pixels."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.asarray((1 + ((columns - x) ** 2 + (rows - y) ** 2) / height**2) ** -1.5)
