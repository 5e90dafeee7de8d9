"""Project-out inverse compositional fitting (Matthews and Baker, 2004), coarse to fine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Grey, Points, Singles
from appliance.vision.aam import mesh as meshes
from appliance.vision.aam.appearance import appearance
from appliance.vision.aam.mesh import TRIANGLES
from appliance.vision.aam.model import Aam, Level, ShapeModel
from appliance.vision.aam.shapes import decomposed, deformed, displacements, transformed
from appliance.vision.algebra import product
from appliance.vision.kernel import kernel
from appliance.vision.sampling import Pyramid

MAX_ITERATIONS = 10  # at each level
MOST_ERROR = 0.95  # past this, what was fitted is not a hand
CONVERGED = 0.05  # strides: the vertices' root-mean-square step


@dataclass(frozen=True)
class Fit:
    outline: Points  # pixels
    error: float  # the share of the appearance's variation that the model cannot reconstruct

    @property
    def is_a_hand(self) -> bool:
        return self.error < MOST_ERROR


def fit(
    aam: Aam,
    pyramid: Pyramid,
    start: Points,
    levels: Sequence[Level] | None = None,
    rough: bool = False,
    iterations: int = MAX_ITERATIONS,
) -> Fit:
    """Fits a hand of either handedness; `start` says which.

    Where edges say little, as along a finger, the shape stays near that of `start`; or, if that
    is `rough`, near the mean.
    """
    flip = landmarks.flip_of(start)
    mesh = meshes.vertices(start)
    parameters, turn, _ = decomposed(aam.shape, mesh * flip, len(aam.shape.modes))
    expected = parameters * (not rough)
    for level in levels or aam.levels:
        image, pixel = pyramid.with_pixels_of(level.profiles.stride_mm * abs(turn))
        mesh, error = _fit_level(image, mesh / pixel, flip, expected, aam.shape, level, iterations)
        mesh *= pixel
    return Fit(mesh[: landmarks.COUNT], error)


@kernel
def _fit_level(
    image: Grey,
    start: Points,
    flip: Floats,
    expected: Floats,
    shape: ShapeModel,
    level: Level,
    iterations: int,
) -> tuple[Points, float]:
    modes = level.restraint.shape[1]
    parameters, turn, shift = decomposed(shape, start * flip, modes)
    mesh = transformed(deformed(shape, parameters), turn, shift)
    for _ in range(iterations):
        seen = appearance(image, mesh * flip, level.profiles)
        increment = product(level.descent, seen) + product(
            level.restraint, parameters - expected[:modes]
        )
        step = displacements(shape, increment)
        parameters, mesh = stepped(shape, mesh, step, modes)
        if (step**2).sum() < len(step) * (CONVERGED * level.profiles.stride_mm) ** 2:
            break
    seen = appearance(image, mesh * flip, level.profiles)
    return mesh * flip, reconstruction_error(level, seen)


@kernel
def stepped(shape: ShapeModel, mesh: Points, step: Points, modes: int) -> tuple[Floats, Points]:
    """The model's instance nearest to a mesh from which a step has been undone."""
    moved = _composed_with_inverse(shape.mean, mesh, step)
    parameters, turn, shift = decomposed(shape, moved, modes)
    return parameters, transformed(deformed(shape, parameters), turn, shift)


@kernel
def _composed_with_inverse(mean: Points, mesh: Points, step: Points) -> Points:
    """Undoes `step` on the mean mesh, and carries the result through the warp onto `mesh`.

    A vertex belongs to several triangles; their answers are averaged, weighted by area.
    """
    moves, areas = np.zeros(mesh.shape), np.zeros((len(mesh), 1))
    for triangle in range(len(TRIANGLES)):
        a, b, c = TRIANGLES[triangle, 0], TRIANGLES[triangle, 1], TRIANGLES[triangle, 2]
        ab_x, ab_y = mean[b, 0] - mean[a, 0], mean[b, 1] - mean[a, 1]
        ac_x, ac_y = mean[c, 0] - mean[a, 0], mean[c, 1] - mean[a, 1]
        for vertex in (a, b, c):
            towards_b = step[vertex, 0] * ac_y - step[vertex, 1] * ac_x
            towards_c = step[vertex, 1] * ab_x - step[vertex, 0] * ab_y
            areas[vertex, 0] += ab_x * ac_y - ab_y * ac_x
            for axis in range(2):
                moves[vertex, axis] += towards_b * (mesh[b, axis] - mesh[a, axis])
                moves[vertex, axis] += towards_c * (mesh[c, axis] - mesh[a, axis])
    return mesh - moves / areas


@kernel
def reconstruction_error(level: Level, seen: Singles) -> float:
    difference, unexplained, half = seen - level.mean, np.float32(0), len(seen) // 2
    for at in range(len(seen)):
        unexplained += difference[at] * difference[at]
    for share in product(level.modes, difference):
        unexplained -= np.float32(share * share)
    # Against the variation, not the energy: noise has plenty of that, all easily explained.
    return float(unexplained / (_variation(seen[:half]) + _variation(seen[half:]) + 1e-6))


@kernel
def _variation(values: Singles) -> float:
    total = squares = np.float32(0)
    for at in range(len(values)):
        total, squares = total + values[at], squares + values[at] * values[at]
    return max(float(squares - total * total / len(values)), 0.0)
