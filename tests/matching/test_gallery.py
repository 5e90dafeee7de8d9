from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.geometry.scheme import TOP_VIEW
from appliance.matching.gallery import LONGLIST, Gallery
from appliance.matching.roll import Roll
from appliance.speed.site import made_up_visits


@pytest.fixture(scope="module")
def hands(millimetres):
    return {str(person): millimetres(person) for person in range(300)}


def test_the_threshold_tightens_with_the_number_of_people(matcher):
    thresholds = [matcher.threshold_among(people) for people in (1, 10, 1000)]
    assert thresholds[0] == matcher.threshold
    assert all(wider > tighter for wider, tighter in pairwise(thresholds))


def test_each_person_is_found_and_no_stranger_is(matcher, millimetres, hands):
    gallery = Gallery.of(matcher, hands)
    found = [gallery.identify(millimetres(person, 1)).person for person in range(280, 320)]
    assert found == [*map(str, range(280, 300)), *[None] * 20]


def test_a_hand_that_would_pass_for_one_id_is_not_enough_among_many(matcher, millimetres, hands):
    own, other = millimetres(1), millimetres(1000)
    share = 0.93 * matcher.threshold / matcher.distance(own, other)
    alike = own + share * (other - own)
    assert Gallery.of(matcher, {"1": own}).identify(alike).person == "1"
    assert Gallery.of(matcher, hands).identify(alike).person is None
    assert Gallery.of(matcher, hands).resembling(alike) == ["1"]


def test_a_hand_enrolled_twice_identifies_neither(matcher, millimetres):
    twins = Gallery.of(matcher, {"a": millimetres(1), "b": millimetres(1, 1)})
    assert twins.identify(millimetres(1, 2)).person is None
    assert [twins.identify(millimetres(each, 2)).has_rival for each in (1, 2)] == [True, False]


def test_an_empty_gallery_knows_nobody(matcher, millimetres):
    assert Gallery.of(matcher, {}).identify(millimetres(1)).person is None


def test_a_gallery_follows_a_changed_template(matcher, millimetres, hands):
    later = Gallery.of(matcher, hands := dict(hands))
    hands["5"] = millimetres(2000)
    later.put({"5": hands["5"]})
    assert [later.identify(millimetres(each, 1)).person for each in (2000, 5)] == ["5", None]


def test_a_large_gallery_finds_whom_a_search_of_everyone_finds(matcher):
    visits = [*made_up_visits(4 * LONGLIST + 10, 2)]
    hands = {str(number): each[0] for number, each in enumerate(visits[10:])}
    gallery = Gallery.of(matcher, hands)
    for probe in (each[1] for each in visits[8:14]):  # two strangers, and four who are enrolled
        nearest = min((matcher.distance(hand, probe), name) for name, hand in hands.items())
        assert gallery.nearest(probe)[0] == nearest


def test_a_gap_is_filled_with_what_the_rest_of_the_hand_makes_likeliest(matcher):
    weights, hands = matcher.weights, np.array([each[0] for each in made_up_visits(30, 1)])
    filled = hands.copy()
    for hand in filled:
        gaps, offsets = np.isnan(hand[TOP_VIEW]), hand[TOP_VIEW] - weights.mean
        known = np.linalg.solve(weights.covariance[~gaps][:, ~gaps], offsets[~gaps])
        hand[TOP_VIEW[gaps]] = weights.mean[gaps] + weights.covariance[gaps][:, ~gaps] @ known
    assert weights.coordinates(hands) == pytest.approx(weights.coordinates(filled), abs=1e-6)


@given(st.lists(st.sets(st.integers(0, 3000).map(lambda number: f"é{number:30}"), max_size=50)))
def test_a_roll_numbers_people_as_a_dictionary_would(batches):
    roll, rows = Roll(), {}
    for batch in [{str(number) for number in range(1020)}, *batches]:
        assert roll.rows_for(batch) == [rows.setdefault(person, len(rows)) for person in batch]
    assert [roll[row] for row in range(len(roll))] == [*rows]
