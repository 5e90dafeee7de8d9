"""Between meshes and their parameters: a similarity transform of the mean plus its modes.

A similarity transform is held as two complex numbers: z -> turn * z + shift.
"""

import numpy as np

from appliance.geometry.arrays import Floats, Points
from appliance.geometry.polyline import quarter_turn
from appliance.vision.aam.model import SIMILARITY_PARAMETERS, ShapeModel
from appliance.vision.algebra import combined, product
from appliance.vision.kernel import kernel


@kernel
def similarity(source: Points, target: Points) -> tuple[complex, complex]:
    """The least-squares transform of one set of points onto another."""
    source_sum = target_sum = product = 0j
    energy = 0.0
    for index in range(len(source)):
        start = complex(source[index, 0], source[index, 1])
        end = complex(target[index, 0], target[index, 1])
        source_sum += start
        target_sum += end
        product += start.conjugate() * end
        energy += start.real**2 + start.imag**2
    count = len(source)
    spread = energy - abs(source_sum) ** 2 / count
    turn = (product - source_sum.conjugate() * target_sum / count) * (1 / spread)
    return turn, (target_sum - turn * source_sum) / count


@kernel
def transformed(points: Points, turn: complex, shift: complex) -> Points:
    result = np.empty(points.shape)
    for index in range(len(points)):
        point = turn * complex(points[index, 0], points[index, 1]) + shift
        result[index, 0], result[index, 1] = point.real, point.imag
    return result


@kernel
def untransformed(points: Points, turn: complex, shift: complex) -> Points:
    inverse = turn.conjugate() * (1 / abs(turn) ** 2)  # a complex division would raise on zero
    return transformed(points, inverse, -shift * inverse)


@kernel
def displacements(model: ShapeModel, increment: Floats) -> Points:
    """How far small similarity parameters, then shape parameters, move the mean's vertices."""
    turn, shift = complex(1 + increment[0], increment[1]), complex(increment[2], increment[3])
    return transformed(deformed(model, increment[SIMILARITY_PARAMETERS:]), turn, shift) - model.mean


@kernel
def aligned(source: Points, target: Points) -> Points:
    turn, shift = similarity(source, target)
    return transformed(source, turn, shift)


@kernel
def deformed(model: ShapeModel, parameters: Floats) -> Points:
    flat = combined(model.modes, parameters) + model.mean.reshape(-1)
    return flat.reshape(-1, 2)


@kernel
def decomposed(model: ShapeModel, mesh: Points, modes: int) -> tuple[Floats, complex, complex]:
    """The shape parameters and the transform of the model's nearest instance."""
    turn, shift = similarity(model.mean, mesh)
    # The modes are orthogonal to the mean, so it need not be removed.
    return product(model.modes[:modes], untransformed(mesh, turn, shift).reshape(-1)), turn, shift


def motions(model: ShapeModel, modes: int) -> Floats:
    """The derivative of `displacements`: for each parameter, every vertex's motion."""
    shifts = np.broadcast_to(np.eye(2)[:, None], (2, *model.mean.shape))
    turns = [model.mean, quarter_turn(model.mean)]
    return np.concatenate([turns, shifts, model.modes[:modes].reshape(modes, -1, 2)])
