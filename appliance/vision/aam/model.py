"""What training leaves behind: a shape model, and an appearance model for each scale.

Appearance is sampled on short profiles that cross the outline, and holds only how sharply
grey changes along them. Skin, cloth and brightness never enter, so it carries across rigs.
"""

from typing import NamedTuple

from appliance.geometry.arrays import Floats, Indices, Points, Singles

SIMILARITY_PARAMETERS = 4


class ShapeModel(NamedTuple):
    mean: Points  # the mesh's vertices in millimetres, centred
    modes: Floats  # orthonormal rows over (x0, y0, x1, ...), the widest first
    deviations: Floats


class Profiles(NamedTuple):
    """Where appearance is sampled, in barycentric coordinates of the mesh."""

    corners: Indices  # each profile's triangle
    first: Floats  # its innermost sample
    stride: Floats  # from one sample to the next, outwards
    samples: int
    stride_mm: float


class Level(NamedTuple):
    profiles: Profiles
    mean: Singles  # A0
    modes: Singles  # orthonormal rows A1..Al, which the fitter projects out
    descent: Singles  # appearance -> increments of the similarity and shape parameters
    restraint: Floats  # shape parameters -> the same increments: the pull of the prior


class Simultaneous(NamedTuple):
    """The finest level, as the simultaneous fitter needs it."""

    filters: Singles  # for each channel, a matrix that blurs and weights a profile
    bases: Singles  # orthonormal filtered appearances, A0's among them
    gradients: Singles  # of each, outwards
    across: Floats  # parameters x profiles: how far each moves each profile outwards
    prior: Floats  # each parameter's precision


class Aam(NamedTuple):
    shape: ShapeModel
    levels: tuple[Level, ...]  # coarse to fine
    simultaneous: Simultaneous
