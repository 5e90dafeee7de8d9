"""Kernels that stand in for a library's routine, against that routine."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from appliance.vision.algebra import add_products, quantile, solved
from appliance.vision.elementary import exp, log
from appliance.vision.profile import REACH, boundary_evidence
from appliance.vision.sampling import Pyramid, read_profiles

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(st.floats(-60, 60, width=32))
def test_log_and_exp_have_single_precision(power):
    assert exp(np.float32(power)) == pytest.approx(math.exp(power), rel=5e-6)
    assert log(np.float32(math.exp(power))) == pytest.approx(power, rel=3e-7, abs=3e-7)


def test_black_has_no_light():
    assert 0 <= exp(np.float32(2.2 * log(np.float32(0)))) < 1e-30


@given(st.lists(st.integers(-9, 9), min_size=1), st.floats(0, 1))
def test_a_quantile_is_numpys(values, share):
    assert quantile(np.array(values, float), share) == pytest.approx(np.quantile(values, share))


@given(seeds, st.integers(1, 40))
def test_normal_equations_are_solved(random, size):
    rows, weights = random.normal(size=(size, 90)), random.uniform(0.1, 2, 90)
    lower, vector = np.zeros((size, size)), random.normal(size=size)
    add_products(lower, rows, weights)
    assert solved(lower, vector) == pytest.approx(np.linalg.solve(rows * weights @ rows.T, vector))


@given(seeds, st.integers(2, 40), st.integers(2, 40), st.integers(1, 70))
def test_profiles_are_bilinear_inside_the_image_and_out(random, height, width, count):
    image = Pyramid(random.integers(0, 256, (height, width))).image
    starts, steps = (random.normal(0, spread, (count, 2)) @ (1, 1j) for spread in (25, 2))
    places = starts + np.arange(9)[:, None] * steps
    expected = map_coordinates(image, (places.imag, places.real), float, order=1, mode="nearest")
    assert read_profiles(image, starts, steps, 9) == pytest.approx(expected, abs=0.01)


def test_a_place_that_is_no_number_reads_a_corner():
    image = Pyramid(np.array([[1, 2], [3, 4]])).image
    starts = np.array([complex(x, x) for x in (math.nan, -math.inf, math.inf, 1e300)])
    assert read_profiles(image, starts, np.zeros(4, complex), 1).tolist() == [[1, 1, 4, 4]]


@given(seeds)
def test_evidence_is_the_gain_in_likelihood_from_a_boundary(random):
    profiles, floor = random.normal(200, random.uniform(0, 20), (20, 3)).astype(np.float32), 0.7
    before, after = np.split(profiles[3 : 3 + 2 * REACH].astype(float), 2)
    whole, *parts = (np.log(each.var(0) + floor) for each in (np.r_[before, after], before, after))
    gain = (2 * whole - sum(parts)) / 4 * np.sign((after - before).sum(axis=0))
    assert boundary_evidence(profiles, np.float32(floor))[3 + REACH] == pytest.approx(
        gain, abs=1e-4
    )
