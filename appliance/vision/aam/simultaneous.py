"""Simultaneous inverse compositional fitting (Baker, Gross and Matthews, 2003), for a still.

Project-out descends along the mean appearance's gradient. This descends along the gradient of
the appearance that the hand really has, so it builds its Hessian anew at each iteration.
"""

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Points, Singles
from appliance.vision.aam import mesh as meshes
from appliance.vision.aam.appearance import appearance
from appliance.vision.aam.fitter import Fit, reconstruction_error, stepped
from appliance.vision.aam.model import SIMILARITY_PARAMETERS, Aam, Simultaneous
from appliance.vision.aam.shapes import decomposed, deformed, displacements, transformed
from appliance.vision.sampling import Pyramid

ITERATIONS = 4


def fit_still(aam: Aam, pyramid: Pyramid, start: Points) -> Fit:
    """At the finest level. Where edges say little, the shape stays near that of `start`."""
    flip, shape, level = landmarks.flip_of(start), aam.shape, aam.levels[-1]
    expected, turn, shift = decomposed(shape, meshes.vertices(start) * flip, len(shape.modes))
    image, pixel = pyramid.with_pixels_of(level.profiles.stride_mm * abs(turn))
    mesh, parameters = transformed(deformed(shape, expected), turn / pixel, shift / pixel), expected
    for _ in range(ITERATIONS):
        seen = appearance(image, mesh * flip, level.profiles)
        step = displacements(shape, _increment(aam.simultaneous, seen, parameters - expected))
        parameters, mesh = stepped(shape, mesh, step, len(expected), meshes.TRIANGLES)
    error = reconstruction_error(level, appearance(image, mesh * flip, level.profiles))
    return Fit(mesh[: landmarks.COUNT] * flip * pixel, error)


def _increment(model: Simultaneous, seen: Singles, strayed: Floats) -> Floats:
    """Gauss-Newton on warp and appearance together; the second is eliminated in closed form."""
    profiles = (
        seen.reshape(len(model.filters), -1, model.filters.shape[1]) @ model.filters
    ).swapaxes(0, 1)
    filtered = profiles.reshape(model.bases.shape[1:])
    weights = np.einsum("bps,ps->b", model.bases, filtered)
    residual = filtered - np.einsum("b,bps->ps", weights, model.bases)
    gradient = np.einsum("b,bps->ps", weights, model.gradients)
    shared = np.einsum("bps,ps->bp", model.bases, gradient) @ model.across
    hessian = model.across.T * np.square(gradient).sum(axis=1) @ model.across - shared.T @ shared
    slope = (gradient * residual).sum(axis=1) @ model.across
    slope[SIMILARITY_PARAMETERS:] += model.prior[SIMILARITY_PARAMETERS:] * strayed
    return np.asarray(np.linalg.solve(hessian + np.diag(model.prior + 1e-9), slope), float)
