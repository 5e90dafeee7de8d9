import numpy as np
import pytest

from appliance.errors import HandgateError
from appliance.files.models import read_matcher
from appliance.files.vision_models import read_aam
from appliance.geometry import landmarks
from appliance.lab.aam_training import train_aam
from appliance.lab.examples import as_photographed
from appliance.lab.photo_sets import read_photo_set
from appliance.lab.protocol import Sample, return_visits
from appliance.lab.scores import Scores
from appliance.lab.shape_training import procrustes
from appliance.lab.weight_training import covariance_with_gaps, train_weights
from appliance.vision.aam.fitter import fit
from appliance.vision.aam.shapes import aligned, transformed


def test_procrustes_removes_shift_turn_and_scale():
    shape = np.random.default_rng(0).normal(size=(9, 2))
    mean, shapes = procrustes(
        [transformed(shape, turn, 5j * turn) for turn in (1j, 2 - 1j, -3 + 0j)]
    )
    assert shapes == pytest.approx(np.array([mean] * 3))
    assert aligned(mean, shape) == pytest.approx(shape)


def test_a_covariance_is_recovered_through_gaps():
    random, truth = np.random.default_rng(0), np.array([[4, 1.6], [1.6, 1]])
    rows = random.multivariate_normal((0, 0), truth, 3000)
    rows[random.random(rows.shape) < 0.15] = np.nan
    assert covariance_with_gaps(rows, shrinkage=0) == pytest.approx(truth, rel=0.12)


def test_a_sitting_is_never_tested_against_itself():
    samples = [Sample(person, sitting, None) for person, sitting in ("a1", "a1", "a2", "b1")]
    visits = [(visit.enrolment, visit.genuine) for visit in return_visits(samples)]
    assert visits == [(samples[2:3], samples[:2]), (samples[:2], samples[2:3])]


def test_error_rates_of_known_scores():
    scores = Scores(genuine=np.array([1, 2, 3, 6]), impostor=np.array([2.5, 5, 7, 8]))
    assert scores.equal_error_rate() == 0.25
    assert scores.threshold_for(0.25) == 5
    assert (scores.false_accepts(5), scores.false_rejects(5)) == (0.25, 0.25)


def test_too_few_people_are_refused(millimetres):
    samples = [
        Sample(str(p), str(visit), millimetres(p, visit)) for p in range(5) for visit in (0, 1)
    ]
    with pytest.raises(HandgateError, match="only 5 training people"):
        train_weights(samples)


def test_the_aam_fits_an_unseen_person_as_closely_as_menpofit(photos):
    everyone, errors = read_photo_set(photos / "outlines"), []
    for person in {photo.person for photo in everyone}:
        aam = train_aam(as_photographed([each for each in everyone if each.person != person]))
        for example in as_photographed([each for each in everyone if each.person == person]):
            start = aligned(aam.shape.mean[: landmarks.COUNT], example.outline)
            found = fit(aam, example.pyramid, start, rough=True).outline
            errors.append(np.linalg.norm(found - example.outline, axis=1).mean())
    assert np.median(errors) < 6.8


def test_one_command_rebuilds_the_bundled_models(handgate, photos, tmp_path, aam):
    options = ("--keep-locator", "--overlays", tmp_path / "labels")
    assert handgate("train", "--photos", photos, "--out", tmp_path, *options).returncode == 0
    assert len(list(tmp_path.glob("labels/*.label.png"))) > 340
    assert read_aam(tmp_path).shape.mean == pytest.approx(aam.shape.mean, abs=0.05)
    rebuilt, bundled = read_matcher(tmp_path), read_matcher()
    assert rebuilt.weights.mean == pytest.approx(bundled.weights.mean, abs=0.1)
    assert rebuilt.fitted.threshold == pytest.approx(bundled.fitted.threshold, abs=0.02)
    assert rebuilt.rig == bundled.rig


def test_too_few_captures_are_refused_before_any_training(handgate, photos, tmp_path):
    options = ("--captures", photos / "outlines", "--keep-locator", "--out", tmp_path / "models")
    done = handgate("train", "--photos", photos, *options)
    assert "only 0 training people have two sittings" in done.stderr
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
