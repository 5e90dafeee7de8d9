"""The likeliest outline of either handedness, given a rough place for each landmark."""

from typing import NamedTuple, Self

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Points
from appliance.vision.aam.model import SIMILARITY_PARAMETERS, ShapeModel
from appliance.vision.aam.shapes import motions, similarity, transformed, untransformed
from appliance.vision.algebra import add_products, combined, product, quantile, solved
from appliance.vision.kernel import kernel

STRAY_MM = 8.0  # a landmark this far from the outline counts half
_FLIPS = np.array([(1.0, 1.0), (-1.0, 1.0)])


class Outlines(NamedTuple):
    """The shape model, less its inner vertices."""

    mean: Points
    moves: Floats  # for each parameter, every coordinate's motion
    prior: Floats  # each parameter's precision

    @classmethod
    def of(cls, model: ShapeModel) -> Self:
        moves = motions(model, len(model.modes))[:, : landmarks.COUNT]
        prior = np.concatenate([np.zeros(SIMILARITY_PARAMETERS), model.deviations**-2])
        return cls(model.mean[: landmarks.COUNT], moves.reshape(len(moves), -1).copy(), prior)

    def nearest(self, points: Points, errors_mm: Floats) -> Points:
        weights = errors_mm**-2
        sure = weights >= quantile(weights, 0.5)
        mean, seen = self.mean[sure], points[sure]
        # The better the match, the less a least-squares transform shrinks the mean.
        poses = ((similarity(mean, seen * flip), flip) for flip in _FLIPS)
        pose, flip = max(poses, key=lambda each: abs(each[0][0]))
        fitted = _fitted(self, untransformed(points * flip, *pose) - self.mean, weights)
        return np.asarray(transformed(self.mean + fitted, *pose) * flip)


@kernel
def _fitted(model: Outlines, offsets: Points, weights: Floats) -> Points:
    fitted, wanted = offsets, offsets.reshape(-1)
    trust = np.empty(len(wanted))
    for _ in range(3):  # a landmark that the rest contradict counts for less each time
        for at in range(len(weights)):
            miss = (fitted[at, 0] - offsets[at, 0]) ** 2 + (fitted[at, 1] - offsets[at, 1]) ** 2
            trust[2 * at] = trust[2 * at + 1] = weights[at] / (1 + miss / STRAY_MM**2)
        normal = np.zeros((len(model.prior), len(model.prior)))
        for at in range(len(normal)):
            normal[at, at] = model.prior[at]
        add_products(normal, model.moves, trust)
        parameters = solved(normal, product(model.moves, trust * wanted))
        fitted = combined(model.moves, parameters).reshape(-1, 2)
    return fitted
