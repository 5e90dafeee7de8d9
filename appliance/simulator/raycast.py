"""Draws spheres through a pinhole camera, with exact coverage at their outline."""

import math

import numpy as np

from appliance.geometry.arrays import Floats, Indices, Points, Singles
from appliance.geometry.view import View
from appliance.vision.kernel import inlined, kernel

RIM_SHADE = 0.3  # of full brightness, on a surface that faces away from the lamp
_TILE = 8  # pixels; a power of two

Ray = tuple[float, float, float]


def draw(canvas: Singles, view: View, spheres: Floats, reflectances: Floats, lamp: Points) -> None:
    """Paints reflected light over whatever `canvas` holds. `spheres` are (x, y, z, radius)."""
    to_ray = np.linalg.inv(view.projection[:, :3]).astype(float)
    eye = view.eye
    distances = np.linalg.norm(spheres[:, :3] - eye, axis=1)
    pixel_angle = float(np.linalg.norm(to_ray[:, 0]))
    reaches = 1.15 * spheres[:, 3:] / (distances[:, None] * pixel_angle) + 2
    centres = view.project(spheres[:, :3])
    boxes = np.hstack([centres - reaches, centres + reaches + 1]).clip(0, canvas.shape[::-1] * 2)
    _draw(canvas, to_ray, eye, spheres, boxes.astype(np.int64), reflectances, lamp, pixel_angle)


@kernel
def _draw(
    canvas: Singles,
    to_ray: Floats,
    eye: Points,
    spheres: Floats,
    boxes: Indices,
    reflectances: Floats,
    lamp: Points,
    pixel_angle: float,
) -> None:
    """A pixel lies in hundreds of spheres, so each tile first drops those that it cannot show."""
    count, (height, width) = len(spheres), canvas.shape
    balls = np.empty((count, 6))  # x, y, z from the eye; radius; distance squared; a pixel's size
    for index in range(count):
        x, y, z = spheres[index, 0] - eye[0], spheres[index, 1] - eye[1], spheres[index, 2] - eye[2]
        squared = x * x + y * y + z * z
        balls[index, 0], balls[index, 1], balls[index, 2] = x, y, z
        balls[index, 3], balls[index, 4] = spheres[index, 3], squared
        balls[index, 5] = pixel_angle * math.sqrt(squared)
    band, shown, fronts = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    rays, nearest = np.empty((3, _TILE**2)), np.zeros(_TILE**2, np.int64)
    depths, coverage = np.empty(_TILE**2), np.empty(_TILE**2)
    for top in range(0, height, _TILE):
        bottom, in_band = min(top + _TILE, height), 0
        for index in range(count):
            if boxes[index, 1] < bottom and boxes[index, 3] > top:
                band[in_band] = index
                in_band += 1
        for left in range(0, width, _TILE):
            tile = left, top, min(left + _TILE, width), bottom
            kept, is_filled = _sift(band[:in_band], balls, boxes, to_ray, tile, shown, fronts)
            if not kept:
                continue
            for at in range(_TILE**2):
                x, y, z = _ray(to_ray, left + at % _TILE, top + at // _TILE)
                rays[0, at], rays[1, at], rays[2, at] = x, y, z
                depths[at], coverage[at] = math.inf, is_filled
            for index in shown[:kept]:
                _cast(index, balls, boxes, left, top, rays, depths, nearest, coverage, is_filled)
            for at in range(_TILE**2):
                row, column = top + at // _TILE, left + at % _TILE
                if coverage[at] > 0 and row < height and column < width:
                    index = nearest[at]
                    facing = span = 0.0
                    for axis in range(3):
                        surface = eye[axis] + rays[axis, at] * depths[at]
                        facing += (surface - spheres[index, axis]) * (lamp[axis] - surface)
                        span += (lamp[axis] - surface) ** 2
                    facing = max(facing / (spheres[index, 3] * math.sqrt(span)), 0.0)
                    shade = reflectances[index] * (RIM_SHADE + (1 - RIM_SHADE) * facing)
                    canvas[row, column] += coverage[at] * (shade - canvas[row, column])


@inlined
def _ray(to_ray: Floats, column: float, row: float) -> Ray:
    x = to_ray[0, 0] * column + to_ray[0, 1] * row + to_ray[0, 2]
    y = to_ray[1, 0] * column + to_ray[1, 1] * row + to_ray[1, 2]
    z = to_ray[2, 0] * column + to_ray[2, 1] * row + to_ray[2, 2]
    length = math.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


@inlined
def _sift(
    band: Indices,
    balls: Floats,
    boxes: Indices,
    to_ray: Floats,
    tile: tuple[int, int, int, int],
    shown: Indices,
    fronts: Floats,
) -> tuple[int, bool]:
    """Lists in `shown` those not behind one that fills the tile: how many, and whether one does."""
    left, top, right, bottom = tile
    x, y, z = _ray(to_ray, (left + right - 1) / 2, (top + bottom - 1) / 2)
    spread = 0.0  # the most that a ray of the tile leans from its middle one
    for column in (left, right):
        for row in (top, bottom):
            a, b, c = _ray(to_ray, column - 0.5, row - 0.5)
            spread = max(spread, math.sqrt((a - x) ** 2 + (b - y) ** 2 + (c - z) ** 2))
    count, wall = 0, math.inf
    for index in band:
        if boxes[index, 0] >= right or boxes[index, 2] <= left:
            continue
        radius, squared, pixel = balls[index, 3], balls[index, 4], balls[index, 5]
        along = x * balls[index, 0] + y * balls[index, 1] + z * balls[index, 2]
        miss, slack = math.sqrt(max(squared - along * along, 0.0)), spread * math.sqrt(squared)
        least, most = max(miss - slack, 0.0), miss + slack
        if least > radius + pixel:
            continue
        front = math.sqrt(max(squared - most**2, 0.0)) - math.sqrt(max(radius**2 - least**2, 0.0))
        if front > wall:
            continue
        shown[count], fronts[count] = index, front
        count += 1
        if (
            most < radius - pixel
            and boxes[index, 0] <= left
            and boxes[index, 1] <= top
            and boxes[index, 2] >= right
            and boxes[index, 3] >= bottom
        ):
            wall = min(wall, math.sqrt(squared - least**2) - math.sqrt(radius**2 - most**2))
    kept = 0
    for at in range(count):
        if fronts[at] <= wall:
            shown[kept] = shown[at]
            kept += 1
    return kept, wall < math.inf


@inlined
def _cast(
    index: int,
    balls: Floats,
    boxes: Indices,
    left: int,
    top: int,
    rays: Floats,
    depths: Floats,
    nearest: Indices,
    coverage: Floats,
    is_filled: bool,
) -> None:
    """One sphere onto one tile. No branch depends on the pixel, so that the loop vectorises."""
    x, y, z, radius = balls[index, 0], balls[index, 1], balls[index, 2], balls[index, 3]
    squared, pixel = balls[index, 4], balls[index, 5]
    first_column, last_column = boxes[index, 0] - left, boxes[index, 2] - left
    first, last = (boxes[index, 1] - top) * _TILE, (boxes[index, 3] - top) * _TILE
    for at in range(rays.shape[1]):
        along = rays[0, at] * x + rays[1, at] * y + rays[2, at] * z
        miss, column = max(squared - along * along, 0.0), at & (_TILE - 1)
        is_hit = (first <= at) & (at < last) & (first_column <= column) & (column < last_column)
        is_hit &= miss <= (radius + pixel / 2) ** 2
        if not is_filled:
            covered = min(0.5 + (radius - math.sqrt(miss)) / pixel, 1.0)
            coverage[at] = max(coverage[at], covered if is_hit else 0.0)
        depth = along - math.sqrt(max(radius * radius - miss, 0.0))
        is_nearer = is_hit & (depth < depths[at])
        nearest[at] = index if is_nearer else nearest[at]
        depths[at] = depth if is_nearer else depths[at]
