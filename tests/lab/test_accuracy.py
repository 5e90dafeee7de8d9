"""Error rates on real people whom nothing was fitted on."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.lab.accuracy import Accuracy
from appliance.lab.protocol import without
from appliance.lab.training import Corpus, cross_validate
from appliance.matching.matcher import LEAST_SHARED
from appliance.vision import scheme


@pytest.fixture(scope="module")
def folds(photos):
    return list(cross_validate(Corpus.read(photos)))


def test_return_visits(folds):
    rates = Accuracy.of(folds)
    assert rates.genuine_attempts > 180
    assert rates.equal_error_rate <= 0.06
    assert rates.place_again <= 0.05
    assert rates.false_accepts <= 0.003
    assert rates.false_rejects <= 0.30


@pytest.mark.parametrize("size", [1, 2])
def test_a_small_template_lets_no_more_strangers_in(folds, size):
    assert Accuracy.of(folds, size).false_accepts <= 0.003


MASKS = {
    "no ring finger": [name for name in scheme.NAMES if "ring" in name],
    "no landmark distances": list(scheme.DISTANCES),
    "no widths of two fingers": [*scheme.WIDTHS["index"], *scheme.WIDTHS["little"]],
    "nearly the fewest allowed": np.random.default_rng(0).permutation(scheme.NAMES)[
        LEAST_SHARED + 10 :
    ],
}


@pytest.mark.parametrize("mask", MASKS)
def test_missing_measurements_let_no_more_strangers_in(folds, mask):
    thinned = [replace(fold, samples=without(fold.samples, MASKS[mask])) for fold in folds]
    assert Accuracy.of(thinned).false_accepts <= 0.003
