import cv2
import numpy as np
import pytest

from appliance.geometry import landmarks
from appliance.vision.aam import mesh
from appliance.vision.aam.fitter import MOST_ERROR, fit
from appliance.vision.aam.shapes import decomposed, deformed, displacements, motions, transformed
from appliance.vision.aam.simultaneous import fit_still
from appliance.vision.sampling import Pyramid


def test_the_mesh_tiles_the_hand_without_folds(aam):
    corners = aam.shape.mean[mesh.TRIANGLES].astype(np.float32)
    areas = np.array([cv2.contourArea(each, oriented=True) for each in corners])
    outline = aam.shape.mean[: landmarks.COUNT].astype(np.float32)
    assert len(set(np.sign(areas))) == 1
    assert areas.sum() == pytest.approx(cv2.contourArea(outline, oriented=True), rel=1e-4)
    assert mesh.OUTLINE_TRIANGLES[:, 0].tolist() == list(range(landmarks.COUNT - 1))


def test_a_mesh_decomposes_into_the_parameters_that_made_it(aam):
    parameters = np.random.default_rng(0).normal(0, aam.shape.deviations)
    made = transformed(deformed(aam.shape, parameters), 2 + 3j, 400 - 50j)
    found, turn, shift = decomposed(aam.shape, made, len(parameters))
    assert found == pytest.approx(parameters)
    assert (turn, shift) == pytest.approx((2 + 3j, 400 - 50j))


def test_motions_are_the_derivative_of_displacements(aam):
    increment = np.random.default_rng(0).normal(0, 1e-5, 10)
    linear = np.tensordot(increment, motions(aam.shape, 6), 1)
    assert displacements(aam.shape, increment) == pytest.approx(linear, abs=1e-8)


@pytest.mark.parametrize("turn", [1, 1.05, 0.95, 1 + 0.06j, 1 - 0.06j])
def test_a_fit_returns_from_a_disturbed_start(aam, reader, rendered, turn):
    truth = reader.read(rendered()).outline
    centre = complex(*truth.mean(axis=0))
    start = transformed(truth, turn + 0j, centre * (1 - turn) + 15 - 10j)
    found = fit(aam, Pyramid(rendered()), start, rough=True)
    assert np.linalg.norm(found.outline - truth, axis=1).mean() < reader.rig.pixels_per_mm


def test_the_simultaneous_fitter_returns_from_a_small_shift(aam, reader, rendered):
    truth = reader.read(rendered()).outline
    found = fit_still(aam, Pyramid(rendered()), truth + np.array([4, -4]))
    assert np.linalg.norm(found.outline - truth, axis=1).mean() < 2


@pytest.mark.parametrize(
    "image", [np.full((600, 800), 90), np.random.default_rng(0).integers(0, 255, (600, 800))]
)
def test_the_error_is_high_where_there_is_no_hand(aam, image):
    start = aam.shape.mean[: landmarks.COUNT] * 3 + (400, 300)
    assert fit(aam, Pyramid(image.astype(np.uint8)), start).error > MOST_ERROR
