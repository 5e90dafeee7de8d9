"""The shape model: Procrustes alignment, then principal components."""

from collections.abc import Sequence

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Points
from appliance.vision.aam import mesh as meshes
from appliance.vision.aam.model import ShapeModel
from appliance.vision.aam.shapes import aligned, similarity, transformed, untransformed

POSES_PER_OUTLINE = 8
SPLAY_DEGREES = (10, 5, 3, 5, 7)  # thumb first
STRETCH = 0.04


def train_shape_model(outlines: Sequence[Points], modes: int) -> ShapeModel:
    random = np.random.default_rng(0)
    posed = [pose for outline in outlines for pose in _poses(outline, random)]
    mean, shapes = procrustes([meshes.vertices(outline) for outline in [*outlines, *posed]])
    return ShapeModel(mean, *principal_components((shapes - mean).reshape(len(shapes), -1), modes))


def procrustes(shapes: Sequence[Points]) -> tuple[Points, Floats]:
    """The shapes' mean, at their mean size, and each shape aligned to it."""
    size = np.mean([np.linalg.norm(shape - shape.mean(axis=0)) for shape in shapes])
    mean = shapes[0]
    for _ in range(5):
        mean = np.mean([aligned(shape, mean) for shape in shapes], axis=0)
        mean -= mean.mean(axis=0)
        mean *= size / np.linalg.norm(mean)
    # Aligned this way round, a shape's difference from the mean holds no shift, turn or scale.
    return mean, np.array([untransformed(shape, *similarity(mean, shape)) for shape in shapes])


def principal_components(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """The leading components as rows, and the deviation along each."""
    _, singular_values, components = np.linalg.svd(centred, full_matrices=False)
    return components[:count].copy(), singular_values[:count] / np.sqrt(len(centred))


def _poses(outline: Points, random: np.random.Generator) -> Points:
    """Swings and stretches each digit on its own: pegs show the model too few poses."""
    poses = np.tile(outline, (POSES_PER_OUTLINE, 1, 1))
    deviations = [(STRETCH, splay) for splay in SPLAY_DEGREES]
    stretches, swings = random.normal(0, deviations, (len(poses), len(deviations), 2)).T
    for tip, turns in zip(landmarks.TIPS, np.exp(stretches + 1j * np.radians(swings)), strict=True):
        root = complex(*outline[[tip - landmarks.RUNGS, tip + landmarks.RUNGS]].mean(axis=0))
        digit = slice(tip - landmarks.RUNGS + 1, tip + landmarks.RUNGS)
        for pose, turn in zip(poses, turns, strict=True):
            pose[digit] = transformed(outline[digit], turn, root - turn * root)
    return poses
