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
from appliance.vision.algebra import add_products, combined, product, solved
from appliance.vision.kernel import kernel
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
        parameters, mesh = stepped(shape, mesh, step, len(expected))
    error = reconstruction_error(level, appearance(image, mesh * flip, level.profiles))
    return Fit(mesh[: landmarks.COUNT] * flip * pixel, error)


@kernel
def _increment(model: Simultaneous, seen: Singles, strayed: Floats) -> Floats:
    """Gauss-Newton on warp and appearance together; the second is eliminated in closed form."""
    parameters, profiles = model.across.shape
    filtered = _filtered(model.filters, seen.reshape(-1, profiles))
    weights = product(model.bases, filtered)
    gradient = combined(model.gradients, weights)
    residual = filtered.copy()
    residual -= combined(model.bases, weights)
    shared = np.empty((parameters, len(weights)))
    for basis in range(len(weights)):
        own = product(model.across, _by_profile(gradient, model.bases[basis], profiles))
        for at in range(parameters):
            shared[at, basis] = own[at]
    hessian = np.zeros((parameters, parameters))
    add_products(hessian, model.across, _by_profile(gradient, gradient, profiles))
    add_products(hessian, shared, np.full(len(weights), -1.0))
    slope = product(model.across, _by_profile(gradient, residual, profiles))
    for at in range(parameters):
        hessian[at, at] += model.prior[at] + 1e-9
        if at >= SIMILARITY_PARAMETERS:
            slope[at] += model.prior[at] * strayed[at - SIMILARITY_PARAMETERS]
    return solved(hessian, slope)


@kernel
def _filtered(filters: Singles, seen: Singles) -> Singles:
    channels, length, _ = filters.shape
    result = np.zeros(seen.shape, np.float32)
    for channel in range(channels):
        for row in range(length):
            for tap in range(length):
                weight, first = filters[channel, row, tap], channel * length
                for at in range(seen.shape[1]):
                    result[first + row, at] += weight * seen[first + tap, at]
    return result.reshape(-1)


@kernel
def _by_profile(first: Singles, second: Singles, profiles: int) -> Floats:
    """The product of two appearances, summed over each profile."""
    left, right = first.reshape(-1, profiles), second.reshape(-1, profiles)
    totals = np.zeros(profiles, np.float32)
    for row in range(len(left)):
        for at in range(profiles):
            totals[at] += left[row, at] * right[row, at]
    return totals.astype(np.float64)
