"""An image's appearance under a mesh: the piecewise affine warp, then edge features."""

import math

import numpy as np

from appliance.geometry.arrays import Grey, Points, Singles
from appliance.vision.aam.model import Profiles
from appliance.vision.kernel import kernel
from appliance.vision.sampling import bilinear

CHANNELS = 2  # the slope with its sign, and without
QUIET_SHARE = 0.2  # a profile with less than this share of the usual contrast fades out
CLEAR_POLARITY = 0.3  # the net share of slope that points one way
NOISE_FLOOR = 0.5  # grey levels


@kernel
def warped_slopes(image: Grey, mesh: Points, profiles: Profiles) -> Singles:
    """Changes of grey from sample to sample along each profile, outwards."""
    slopes = np.empty((len(profiles.corners), profiles.samples - 1), np.float32)
    for profile in range(len(slopes)):
        x = y = step_x = step_y = 0.0
        for corner in range(3):
            vertex = profiles.corners[profile, corner]
            x += profiles.first[profile, corner] * mesh[vertex, 0]
            y += profiles.first[profile, corner] * mesh[vertex, 1]
            step_x += profiles.stride[profile, corner] * mesh[vertex, 0]
            step_y += profiles.stride[profile, corner] * mesh[vertex, 1]
        previous = bilinear(image, x, y)
        for sample in range(1, profiles.samples):
            grey = bilinear(image, x + sample * step_x, y + sample * step_y)
            slopes[profile, sample - 1] = grey - previous
            previous = grey
    return slopes


@kernel
def appearance(image: Grey, mesh: Points, profiles: Profiles) -> Singles:
    slopes = warped_slopes(image, mesh, profiles)
    count, length = slopes.shape
    energies = np.zeros(count, np.float32)
    for profile in range(count):
        for sample in range(length):
            energies[profile] += slopes[profile, sample] ** 2
    floor = QUIET_SHARE**2 * energies.mean() + NOISE_FLOOR**2 * length
    features = np.empty((CHANNELS, count, length), np.float32)
    for profile in range(count):
        gain = 1 / math.sqrt(energies[profile] + floor)
        for sample in range(length):
            slope = slopes[profile, sample] * gain
            features[0, profile, sample] = slope
            features[1, profile, sample] = abs(slope)
    # 1 for a hand darker than its ground, -1 for a lighter one, near 0 if that is unclear.
    agreement = features[0].sum() / (features[1].sum() + 1e-6)
    features[0] *= np.float32(min(1.0, max(-1.0, agreement / CLEAR_POLARITY)))
    return features.reshape(-1)
