"""Builds the Active Appearance Model from labelled photographs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Floats, Points, Singles
from appliance.geometry.polyline import quarter_turn, unit
from appliance.lab.shape_training import principal_components, train_shape_model
from appliance.vision.aam import mesh as meshes
from appliance.vision.aam.appearance import CHANNELS, appearance
from appliance.vision.aam.fitter import fit
from appliance.vision.aam.model import (
    SIMILARITY_PARAMETERS,
    Aam,
    Level,
    Profiles,
    ShapeModel,
    Simultaneous,
)
from appliance.vision.aam.shapes import motions, similarity
from appliance.vision.sampling import Pyramid


@dataclass(frozen=True)
class Example:
    pyramid: Pyramid
    outline: Points
    pixels_per_mm: float


@dataclass(frozen=True)
class LevelRecipe:
    stride_mm: float
    samples: int  # on each profile
    gap_mm: float  # between profiles
    blur: float  # strides; it widens the basin from which an edge is found
    shape_modes: int
    appearance_modes: int


RECIPE = (
    LevelRecipe(3.0, 13, gap_mm=12, blur=1.3, shape_modes=8, appearance_modes=1),
    LevelRecipe(1.7, 13, gap_mm=9, blur=1.1, shape_modes=18, appearance_modes=2),
    LevelRecipe(0.8, 11, gap_mm=7, blur=0.9, shape_modes=34, appearance_modes=6),
)
CHANNEL_WEIGHTS = (0.7, 1.0)  # a shadow can reverse a slope's sign, but not hide the slope
TIP_EMPHASIS = 3  # a tip's few profiles are all that holds its digit's length


def train_aam(examples: Sequence[Example]) -> Aam:
    finest_alone = build_aam(examples, RECIPE[-1:])  # a refit uses no other
    return build_aam(refitted(finest_alone, examples))


def refitted(aam: Aam, examples: Sequence[Example]) -> list[Example]:
    """Replaces each label by the model's own fit, which evens out their errors."""
    return [
        replace(each, outline=fit(aam, each.pyramid, each.outline, aam.levels[-1:]).outline)
        for each in examples
    ]


def build_aam(examples: Sequence[Example], recipes: Sequence[LevelRecipe] = RECIPE) -> Aam:
    outlines = [landmarks.unflipped(each.outline) / each.pixels_per_mm for each in examples]
    shape = train_shape_model(outlines, max(recipe.shape_modes for recipe in recipes))
    levels = tuple(_level(shape, examples, recipe) for recipe in recipes)
    return Aam(shape, levels, _simultaneous(shape, levels[-1], recipes[-1]))


def _profiles(mean: Points, recipe: LevelRecipe) -> Profiles:
    corners, first, stride = [], [], []
    for triangle in meshes.OUTLINE_TRIANGLES:
        start, end, _ = mean[triangle]
        to_barycentric = np.linalg.inv(np.vstack([mean[triangle].T, np.ones(3)]))
        outwards = quarter_turn(unit(end - start)) * recipe.stride_mm
        count = max(1, round(float(np.linalg.norm(end - start)) / recipe.gap_mm))
        if set(triangle) & set(landmarks.TIPS):
            count *= TIP_EMPHASIS
        for share in (np.arange(count) + 0.5) / count:
            innermost = start + share * (end - start) - outwards * (recipe.samples - 1) / 2
            corners.append(triangle)
            first.append(to_barycentric @ [*innermost, 1])
            stride.append(to_barycentric @ [*outwards, 0])
    return Profiles(
        np.array(corners), np.array(first), np.array(stride), recipe.samples, recipe.stride_mm
    )


def _appearance_of(example: Example, shape: ShapeModel, profiles: Profiles) -> Singles:
    scale = abs(similarity(shape.mean, meshes.vertices(landmarks.unflipped(example.outline)))[0])
    image, pixel = example.pyramid.with_pixels_of(profiles.stride_mm * scale)
    mesh = meshes.vertices(example.outline) / pixel
    return appearance(image, mesh, profiles)


def _level(shape: ShapeModel, examples: Sequence[Example], recipe: LevelRecipe) -> Level:
    profiles = _profiles(shape.mean, recipe)
    seen = np.array([_appearance_of(example, shape, profiles) for example in examples], float)
    mean = seen.mean(axis=0)
    modes, _ = principal_components(seen - mean, recipe.appearance_modes)

    # Blurring and weighting are linear, so they are folded into `descent` and cost a fit nothing.
    blur = _blur_matrix(recipe)
    variation, _ = np.linalg.qr(_filtered(_appearance_bases(mean, modes), blur).T)
    images = _filtered(_steepest_descent_images(shape, profiles, mean, recipe.shape_modes), blur)
    images -= images @ variation @ variation.T

    prior = _prior(shape, recipe)
    inverse_hessian = np.linalg.inv(images @ images.T + np.diag(prior))
    return Level(
        profiles,
        mean.astype(np.float32),
        modes.astype(np.float32),
        descent=_filtered(inverse_hessian @ images, blur.T).astype(np.float32),
        restraint=(inverse_hessian * prior)[:, SIMILARITY_PARAMETERS:].copy(),
    )


def _simultaneous(shape: ShapeModel, level: Level, recipe: LevelRecipe) -> Simultaneous:
    bases, blur = _appearance_bases(level.mean, level.modes), _blur_matrix(recipe)
    _, triangular = np.linalg.qr(_filtered(bases, blur).T)
    bases = np.asarray(np.linalg.solve(triangular.T, bases), float)
    return Simultaneous(
        np.multiply.outer(CHANNEL_WEIGHTS, blur).astype(np.float32),
        _filtered(bases, blur).astype(np.float32),
        _filtered(_gradients(bases, level.profiles).reshape(bases.shape), blur).astype(np.float32),
        _across(shape, level.profiles, recipe.shape_modes).mean(axis=1).copy(),
        _prior(shape, recipe),
    )


def _appearance_bases(mean: Floats | Singles, modes: Floats | Singles) -> Floats:
    """Each channel's share of the mean is free too."""
    return np.vstack([np.repeat(np.eye(CHANNELS), len(mean) // CHANNELS, axis=1) * mean, modes])


def _prior(shape: ShapeModel, recipe: LevelRecipe) -> Floats:
    precisions = 1 / shape.deviations[: recipe.shape_modes] ** 2
    return np.concatenate([np.zeros(SIMILARITY_PARAMETERS), precisions])


def _blur_matrix(recipe: LevelRecipe) -> Floats:
    places = np.arange(recipe.samples - 1)
    weights: Floats = np.exp(-0.5 * ((places[:, None] - places) / recipe.blur) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _filtered(appearances: Floats, blur: Floats) -> Floats:
    blurred = blur @ appearances.reshape(len(appearances), CHANNELS, len(blur), -1)
    return np.reshape(blurred * np.reshape(CHANNEL_WEIGHTS, (-1, 1, 1)), appearances.shape)


def _across(shape: ShapeModel, profiles: Profiles, modes: int) -> Floats:
    """How far each parameter moves each slope along its profile: an edge shows no other motion."""
    outwards = unit(np.einsum("pc,pcx->px", profiles.stride, shape.mean[profiles.corners]))
    between_samples = np.arange(profiles.samples - 1) + 0.5
    weights = profiles.first[:, None] + between_samples[:, None] * profiles.stride[:, None]
    moves = motions(shape, modes)[:, profiles.corners]
    return np.asarray(np.einsum("psc,mpcx,px->msp", weights, moves, outwards))


def _steepest_descent_images(
    shape: ShapeModel, profiles: Profiles, mean: Floats, modes: int
) -> Floats:
    """How the mean appearance changes with each parameter."""
    across = _across(shape, profiles, modes)
    return np.reshape(across[:, None] * _gradients(mean, profiles), (len(across), -1))


def _gradients(appearances: Floats, profiles: Profiles) -> Floats:
    slopes = appearances.reshape(-1, CHANNELS, profiles.samples - 1, len(profiles.corners))
    return np.asarray(np.gradient(slopes, profiles.stride_mm, axis=2))
