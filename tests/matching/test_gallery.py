from itertools import pairwise

import pytest

from appliance.matching.gallery import Gallery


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


def test_an_empty_gallery_knows_nobody(matcher, millimetres):
    assert Gallery.of(matcher, {}).identify(millimetres(1)).person is None


def test_a_gallery_follows_a_changed_template(matcher, millimetres, hands):
    later = Gallery.of(matcher, hands := dict(hands))
    hands["5"] = millimetres(2000)
    later.put({"5": hands["5"]})
    assert [later.identify(millimetres(each, 1)).person for each in (2000, 5)] == ["5", None]
