"""Whole pictures: a ground, pegs, shadows, and a hand with what it wears."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from appliance.geometry import landmarks
from appliance.geometry.arrays import Grey, Points, Singles
from appliance.geometry.polyline import quarter_turn, unit
from appliance.lab.drawing.canvas import Canvas, laid_over, oval
from appliance.lab.drawing.faults import clutter, cover_over, curled
from appliance.lab.drawing.outlines import varied_outline
from appliance.lab.drawing.skin import draw_skin

KINDS = {"whole": 0.81, "covered": 0.11, "curled": 0.03, "no hand": 0.05}
ARM_MM = np.array([15, 40, 110, 700])  # from the wrist


@dataclass(frozen=True)
class Scene:
    greys: Grey
    outline: Points | None  # None if it shows no hand
    pixels_per_mm: float
    hidden: tuple[int, ...] = ()  # the landmarks of fingertips that are covered or curled


def draw_scene(examples: Sequence[Points], width: int, random: Generator) -> Scene:
    """A picture `width` pixels wide. `examples` are outlines in millimetres."""
    canvas, outline = _placed(varied_outline(examples, random), width, random)
    ground_grey, skin_grey = _greys(random)
    ground = _ground(canvas, ground_grey)
    kind = random.choice(list(KINDS), p=list(KINDS.values()))
    if kind == "no hand":
        picture = laid_over(
            _with_pegs(canvas, ground, outline), skin_grey, clutter(canvas, outline)
        )
        return Scene(_photographed(canvas, picture), None, canvas.pixels_per_mm)
    hidden = np.zeros(0, np.int64)
    if kind != "whole":
        hidden = random.permutation(landmarks.TIPS)[: random.choice((1, 1, 2))]
    shown = curled(outline, hidden, random) if kind == "curled" else outline
    picture = _with_hand(canvas, ground, shown, skin_grey)
    if kind == "covered":
        cover = cover_over(canvas, outline, hidden[0])
        grey = ground if random.random() < 0.4 else random.uniform(0, 255) + canvas.mottle(20, 4)
        picture = laid_over(picture, grey, canvas.fill(canvas.blank(), cover))
        depths = (
            cv2.pointPolygonTest(cover.astype(np.float32), outline[tip], True)
            for tip in landmarks.TIPS
        )
        hidden = np.compress([depth > 3 * canvas.pixels_per_mm for depth in depths], landmarks.TIPS)
    return Scene(_photographed(canvas, picture), outline, canvas.pixels_per_mm, tuple(hidden))


def _with_hand(canvas: Canvas, ground: Singles, outline: Points, skin_grey: float) -> Singles:
    random, arm = canvas.random, _arm(canvas, outline)
    brightness, cover = draw_skin(canvas, outline, np.vstack([arm[:, 0], arm[::-1, 1]]))
    picture = _with_pegs(canvas, _shadowed(canvas, ground, cover), outline)
    picture = laid_over(picture, brightness * np.float32(skin_grey), cover)
    for worn in _worn(canvas, outline, arm):
        cloth = random.uniform(0, 255) + canvas.mottle(random.uniform(1, 6), random.uniform(0, 70))
        picture = laid_over(picture, cloth, canvas.fill(canvas.blank(), worn))
    return picture


def _placed(outline: Points, width: int, random: Generator) -> tuple[Canvas, Points]:
    """Either hand, turned any way, with its fingertips in the frame or nearly so."""
    shape = (round(width * random.uniform(0.56, 1)), width)
    field_mm = random.uniform(210, 340) if random.random() < 0.75 else random.uniform(340, 680)
    per_mm = width / field_mm
    turn = per_mm * np.exp(1j * random.uniform(0, 2 * np.pi))
    turned = outline @ (1, random.choice((1j, -1j))) * turn
    points = np.column_stack([turned.real, turned.imag])
    kept = points[3:53] if random.random() < 0.6 else points
    least, most = -kept.min(axis=0), shape[::-1] - kept.max(axis=0)
    return Canvas(shape, per_mm, random), points + least + random.random(2) * (most - least)


def _greys(random: Generator) -> tuple[float, float]:
    ground, skin = (
        ((200, 290), (35, 225)),
        ((5, 60), (60, 225)),
        ((80, 200), (50, 220)),
    )[random.choice(3, p=(0.5, 0.3, 0.2))]
    return random.uniform(*ground), random.uniform(*skin)


def _ground(canvas: Canvas, grey: float) -> Singles:
    random = canvas.random
    ground = (1 + canvas.mottle(200, 0.15 * random.random())) * np.float32(grey)
    ground += canvas.mottle(random.uniform(2, 30), 6 * random.random())
    for _ in range(random.choice(4, p=(0.55, 0.25, 0.1, 0.1))):  # a board's edge, a label, a fold
        corner, side = random.random(2) * canvas.shape[::-1], random.normal(0, 70, 2)
        box = corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) @ (
            side,
            quarter_turn(side) * random.uniform(0.02, 1),
        )
        ground = laid_over(ground, ground + random.normal(0, 35), canvas.fill(canvas.blank(), box))
    return ground


def _arm(canvas: Canvas, outline: Points) -> Points:
    """Pairs of points across the forearm, from the wrist outwards."""
    random, wrist = canvas.random, outline[landmarks.WRIST]
    back = unit(wrist.mean(axis=0) - outline[[22, 32]].mean(axis=0))
    back = unit(back + random.normal(0, 0.25) * quarter_turn(back))
    widths = random.uniform(0.75, 1) + random.uniform(0, 0.35) * np.array([0.1, 0, 0.6, 1.5])
    centres = wrist.mean(axis=0) + np.outer(ARM_MM * canvas.pixels_per_mm, back)
    return np.asarray(centres[:, None] + widths[:, None, None] * (wrist - wrist.mean(axis=0)))


def _shadowed(canvas: Canvas, ground: Singles, cover: Grey) -> Singles:
    random = canvas.random
    for _ in range(random.integers(3)):
        x, y = random.normal(0, random.choice((2, 6)) * canvas.pixels_per_mm, 2)
        cast = cv2.warpAffine(cover, np.array([[1, 0, x], [0, 1, y]]), canvas.shape[::-1])
        softness_mm, depth = random.choice((0, 2, 6)), 0.85 * random.random() ** 2
        ground = ground * (
            1 - np.float32(depth / 255) * canvas.blurred(np.asarray(cast, np.uint8), softness_mm)
        )
    return ground


def _with_pegs(canvas: Canvas, ground: Singles, outline: Points) -> Singles:
    random = canvas.random
    if random.random() < 0.6:
        return ground
    radius = random.uniform(2.5, 5.5) * canvas.pixels_per_mm
    for digit in landmarks.DIGITS:
        rungs = landmarks.rungs(outline, digit)[2:, :: random.choice((1, -1))]
        near, far = np.tensordot(random.dirichlet((0.5, 1, 1)), rungs, 1)
        centre = near + unit(near - far) * radius * random.uniform(0, 1.6)
        peg = canvas.fill(canvas.blank(), oval(centre, *np.eye(2) * radius))
        ground = laid_over(ground, random.uniform(20, 230), peg)
    return ground


def _worn(canvas: Canvas, outline: Points, arm: Points) -> list[Points]:
    """Polygons for rings, a watch and a sleeve."""
    random, per_mm, worn = canvas.random, canvas.pixels_per_mm, []
    for finger, chance in zip(landmarks.FINGERS, (0.06, 0.12, 0.25, 0.05), strict=True):
        if random.random() < chance:
            joint, root = landmarks.rungs(outline, finger)[3:]
            ends = root + random.uniform(0.15, 0.7) * (joint - root)
            across = (ends[1] - ends[0]) * random.uniform(0.45, 0.62)
            along = quarter_turn(unit(across)) * per_mm * (2 + 16 * random.random() ** 2)
            worn.append(oval(ends.mean(axis=0), across, along))
    back = unit(arm[1, 0] + arm[1, 1] - arm[0, 0] - arm[0, 1]) * per_mm
    for chance, length_mm in ((0.2, random.uniform(4, 35)), (0.4, 700)):
        if random.random() < chance:
            cuff = arm[0] + random.uniform(0.05, 0.6) * (arm[0] - arm[0].mean(axis=0))
            cuff += np.outer(random.uniform(-15, 35) + random.normal(0, 5, 2), back)
            worn.append(np.vstack([cuff, cuff[::-1] + length_mm * back]))
    return worn


def _photographed(canvas: Canvas, picture: Singles) -> Grey:
    random = canvas.random
    soft = cv2.GaussianBlur(picture, (0, 0), 0.3 + 1.2 * random.random() ** 3)
    return np.asarray((soft + canvas.mottle(0, 4 * random.random())).clip(0, 255), np.uint8)
