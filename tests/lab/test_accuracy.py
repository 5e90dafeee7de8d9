"""Error rates on real people whom nothing was fitted on."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from appliance.files.models import BUNDLED
from appliance.files.photos import read_photo
from appliance.geometry import scheme
from appliance.lab.accuracy import Accuracy
from appliance.lab.alterations import (
    altered,
    new_look_rejects,
    with_a_ring,
    with_long_nails,
    without_creases,
)
from appliance.lab.attempts import attempts, identifications
from appliance.lab.evaluation import Evaluation
from appliance.lab.photo_sets import read_photo_set
from appliance.lab.progress import unseen
from appliance.lab.report import gross, jain, rates
from appliance.lab.training import Trial


@pytest.fixture(scope="module")
def evaluation(photos):
    decoded = cache(read_photo)  # each is read a dozen times
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("appliance.files.photos.read_photo", lambda path: decoded(path).copy())
        yield Evaluation.of(
            read_photo_set(photos / "pegboard"), BUNDLED, photos / "outlines", False, unseen
        )
    decoded.cache_clear()


def changed(evaluation, change):
    """The same trials, with each hand's millimetres changed."""
    return [
        replace(
            trial,
            readings={
                photo: each if each.reason else replace(each, millimetres=change(each.millimetres))
                for photo, each in trial.readings.items()
            },
        )
        for trial in evaluation.trials
    ]


def false_accepts(trials, matcher_of=Trial.matcher, template_size=None):
    """`Accuracy` would rank each hand too, which is a quarter of its work."""
    tried = (x for each in trials for x in attempts(matcher_of(each), each.samples, template_size))
    return np.mean([each.accepted for each in tried if not each.is_genuine])


def test_the_training_photographs_are_cross_validated_unasked(evaluation):
    people = [{photo.person for photo in trial.readings} for trial in evaluation.trials]
    assert [len(each) for each in people] == [22] * 4
    assert len(set.union(*people)) == 88


def test_return_visits(evaluation):
    accuracy = evaluation.accuracy
    assert len(accuracy.genuine) > 180
    assert accuracy.scores.equal_error_rate() <= 0.01
    assert accuracy.scores.false_rejects_at(0.001) <= 0.05
    assert accuracy.place_again <= 0.03
    assert accuracy.rank_one >= 0.98
    assert accuracy.false_accepts <= 0.001
    assert accuracy.false_rejects <= 0.08


def test_creases_play_no_part(evaluation):
    trials = [altered(trial, evaluation.locator, without_creases) for trial in evaluation.trials]
    accuracy = Accuracy.of(trials)
    assert (
        accuracy.scores.equal_error_rate() <= evaluation.accuracy.scores.equal_error_rate() + 0.006
    )
    assert accuracy.false_rejects <= evaluation.accuracy.false_rejects + 0.03
    assert accuracy.place_again <= 0.03


@pytest.mark.parametrize("alteration", [with_a_ring, with_long_nails])
def test_what_was_not_there_at_enrolment_is_left_out(evaluation, alteration):
    assert new_look_rejects(evaluation.trials[:2], evaluation.locator, alteration) <= 0.15


def test_a_retrained_model_strands_nobody(evaluation):
    """Enrolled with one fold's appearance model, and verified with another's."""
    first, second = evaluation.trials[:2]
    before, after = (
        new_look_rejects([replace(first, aam=aam)], evaluation.locator, lambda frame, _: frame)
        for aam in (first.aam, second.aam)
    )
    assert after <= before + 0.04


def test_a_template_of_one_photograph_lets_no_more_strangers_in(evaluation):
    assert false_accepts(evaluation.trials, template_size=1) <= 0.001


MASKS = {
    "no ring finger": [name for name in scheme.NAMES if "ring" in name],
    "no bends": [name for name in scheme.NAMES if "bend" in name],
    "no widths": [name for name in scheme.NAMES if "_width_" in name],
    "nearly the fewest allowed": np.random.default_rng(0).permutation(scheme.NAMES)[:95],
}


@pytest.mark.parametrize("mask", MASKS)
def test_missing_measurements_let_no_more_strangers_in(evaluation, mask):
    missing = np.isin(scheme.NAMES, MASKS[mask])
    thinned = changed(evaluation, lambda hand: np.where(missing, np.nan, hand))
    assert false_accepts(thinned) <= 0.001


def test_on_a_rig_where_every_hand_looks_unusual_only_the_cautious_threshold_holds(evaluation):
    deviations = np.zeros(len(scheme.NAMES))
    deviations[scheme.TOP_VIEW] = np.sqrt(evaluation.trials[0].model.weights.covariance.diagonal())
    bias = np.random.default_rng(0).normal(0, 0.5, len(deviations)) * deviations
    elsewhere = changed(evaluation, lambda hand: hand + bias)
    assert false_accepts(elsewhere, Trial.cautious_matcher) <= 0.001
    assert false_accepts(elsewhere) > 0.001


def test_identification_finds_most_and_mistakes_nobody(evaluation):
    trials = evaluation.trials
    counts = Counter(
        each for trial in trials for each in identifications(trial.matcher(), trial.samples)
    )
    assert (counts["mistaken"], counts["stranger let in"]) == (0, 0)
    assert counts["stranger rejected"] > 350
    assert counts["identified"] > 3 * counts["not identified"]


def test_the_report_runs_every_experiment(evaluation):
    parts = (rates.sections(evaluation, []), jain.sections(evaluation), gross.sections(evaluation))
    sections = {section.title: section for part in parts for section in part}
    assert not [each.title for each in sections.values() if "Not run" in each.text]

    def column(title, number):
        return {row[0]: float(row[number].rstrip("%")) for row in sections[title].table[1:]}

    four, axes = (
        column("The four distances", 1),
        column("Axes fixed by the pegs, or laid on the fit", 1),
    )
    assert four["Weighted Euclidean"] < four["Euclidean"]
    assert axes["Fitted"] < axes["Fixed"]
    starts, ends = (column("Convergence, with and without refitting", number) for number in (1, 2))
    assert (
        ends["Refitted labels, large disturbance"]
        < starts["Refitted labels, large disturbance"] / 2
    )
    assert ends["Refitted labels, small disturbance"] < ends["First labels, small disturbance"]
