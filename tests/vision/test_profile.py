import math
from itertools import combinations

import numpy as np
import pytest
import ruptures
from hypothesis import given
from hypothesis import strategies as st

from appliance.vision.profile import GAMMA, VARIANCE_FLOOR, most_likely_segments, subsample_edge


def segments(profile, floor=VARIANCE_FLOOR):
    return most_likely_segments(profile, (0, len(profile)), (0, len(profile)), floor)


def equation_7(profile, start, end, floor=VARIANCE_FLOOR):
    return sum(len(part) * math.log(part.var() + floor) for part in np.split(profile, [start, end]))


def papers_iteration(profile):
    """Jain's equation 8, from his starting values."""
    count, middle = len(profile), len(profile) // 2
    parts = [profile[:5], profile[middle - 5 : middle + 5], profile[-4:]]
    start, end = middle - 10, middle + 10
    for _ in range(50):
        variances = [part.var() + VARIANCE_FLOOR for part in parts]
        before, hand, after = (
            np.cumsum([0, *(((profile - part.mean()) ** 2 + VARIANCE_FLOOR) / v + math.log(v))])
            for part, v in zip(parts, variances, strict=True)
        )
        start = 2 + np.argmin((before - hand)[2 : end - 1])
        end = start + 2 + np.argmin((hand - after)[start + 2 : count - 1])
        parts = np.split(profile, [start, end])
    return start, end


def noisy(seed, levels, lengths, noise):
    deviations = np.repeat(np.broadcast_to(noise, 3), lengths)
    return np.random.default_rng(seed).normal(np.repeat(levels, lengths), deviations)


@given(st.lists(st.integers(0, 255), min_size=6, max_size=20))
def test_no_other_pair_of_boundaries_is_more_likely(greys):
    profile = np.array(greys, float)
    pairs = [(a, b) for a, b in combinations(range(2, len(greys) - 1), 2) if b - a >= 2]
    least = min(equation_7(profile, *pair) for pair in pairs)
    assert equation_7(profile, *segments(profile)) == pytest.approx(least)


@pytest.mark.filterwarnings("ignore:New behaviour")
@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_ruptures(seed):
    random = np.random.default_rng(seed)
    levels, lengths = random.uniform(60, 160, 3), random.integers(8, 20, 3)
    profile = noisy(seed, levels, lengths, random.uniform(5, 25, 3))
    theirs = ruptures.Dynp(model="normal", min_size=2, jump=1).fit(profile).predict(n_bkps=2)
    assert segments(profile, floor=1e-6) == tuple(theirs[:2])  # the floor that ruptures adds


@pytest.mark.parametrize("levels", [(200, 90, 190), (30, 150, 40)])
def test_agrees_with_the_papers_iteration_on_a_centred_finger(levels):
    profile = noisy(1, levels, (25, 60, 30), 6)
    assert segments(profile) == papers_iteration(profile) == (25, 85)


def test_finds_a_finger_on_which_the_papers_iteration_sticks():
    profile = noisy(2, (200, 90, 200), (8, 14, 90), 4)
    assert segments(profile) == (8, 22)
    assert equation_7(profile, *papers_iteration(profile)) > equation_7(profile, 8, 22)


def test_saturated_ground_has_no_variance_and_does_no_harm():
    assert segments(noisy(3, (255, 120, 255), (20, 40, 20), (0, 5, 0))) == (20, 60)


def test_boundaries_stay_within_their_ranges():
    profile = noisy(4, (0, 99, 0), (20, 40, 20), 2)
    assert most_likely_segments(profile, (5, 9), (70, 75), VARIANCE_FLOOR) == (9, 70)


@pytest.mark.parametrize("place", np.linspace(19, 20, 7))
@pytest.mark.parametrize("greys", [(210, 70), (30, 180)])
def test_an_edge_is_placed_to_a_tenth_of_a_sample(place, greys):
    share = np.array([0.5 + 0.5 * math.erf((x - place) / 1.3) for x in range(40)])
    first, second = np.power(greys, GAMMA)
    profile = (first + share * (second - first)) ** (1 / GAMMA)
    assert subsample_edge(profile, 22, 4)[0] == pytest.approx(place, abs=0.1)
