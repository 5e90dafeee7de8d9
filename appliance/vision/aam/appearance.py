"""An image's appearance under a mesh: the piecewise affine warp, then edge features."""

import math

import numpy as np
from numpy import float32

from appliance.geometry.arrays import Grey, Points, Singles
from appliance.vision.aam.model import Profiles
from appliance.vision.kernel import kernel
from appliance.vision.sampling import read_profiles

CHANNELS = 2  # the slope with its sign, and without
QUIET_SHARE = 0.2  # a profile with less than this share of the usual contrast fades out
CLEAR_POLARITY = 0.3  # the net share of slope that points one way
NOISE_FLOOR = 0.5  # grey levels


@kernel
def warped(image: Grey, mesh: Points, profiles: Profiles) -> Singles:
    """A column of greys for each profile, outwards."""
    starts = np.empty(len(profiles.corners), np.complex128)
    steps = np.empty_like(starts)
    for at in range(len(starts)):
        x = y = step_x = step_y = 0.0
        for corner in range(3):
            vertex = np.uint64(profiles.corners[at, corner])  # needs no test for a negative index
            x += profiles.first[at, corner] * mesh[vertex, 0]
            y += profiles.first[at, corner] * mesh[vertex, 1]
            step_x += profiles.stride[at, corner] * mesh[vertex, 0]
            step_y += profiles.stride[at, corner] * mesh[vertex, 1]
        starts[at], steps[at] = complex(x, y), complex(step_x, step_y)
    return read_profiles(image, starts, steps, profiles.samples)


@kernel
def appearance(image: Grey, mesh: Points, profiles: Profiles) -> Singles:
    """Changes of grey from sample to sample, flattened from channels x slopes x profiles."""
    greys = warped(image, mesh, profiles)
    length, count = len(greys) - 1, greys.shape[1]
    features = np.empty((CHANNELS, length, count), float32)
    gains, energy = np.zeros(count, float32), float32(0)
    for sample in range(length):
        for at in range(count):
            slope = greys[sample + 1, at] - greys[sample, at]
            gains[at] += slope * slope
            energy += slope * slope
    floor = float32(QUIET_SHARE**2 * energy / count + NOISE_FLOOR**2 * length)
    for at in range(count):
        gains[at] = float32(1) / math.sqrt(gains[at] + floor)
    net = gross = float32(0)
    for sample in range(length):
        for at in range(count):
            slope = (greys[sample + 1, at] - greys[sample, at]) * gains[at]
            features[0, sample, at], features[1, sample, at] = slope, abs(slope)
            net, gross = net + slope, gross + abs(slope)
    # 1 for a hand darker than its ground, -1 for a lighter one, near 0 if that is unclear.
    polarity = float32(min(1.0, max(-1.0, float(net / (gross + 1e-6)) / CLEAR_POLARITY)))
    flat = features.reshape(-1)
    for at in range(length * count):
        flat[at] *= polarity
    return flat
