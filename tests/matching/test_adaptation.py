import numpy as np
import pytest

from appliance.geometry import scheme
from appliance.matching.adaptation import (
    CONFIDENT,
    KEPT_VISITS,
    MOST_DRIFT,
    MOST_REACH,
    after_accept,
    bounded_distance,
)
from appliance.matching.template import Template


def at_distance(matcher, start, towards, share):
    """The hand on the way between two that lies this share of the threshold from the first."""
    hands = (start + step * (towards - start) for step in np.linspace(0, 1, 400))
    return next(hand for hand in hands if matcher.distance(start, hand) > share * matcher.threshold)


def test_a_template_follows_slow_change(matcher, millimetres):
    template = Template.of([millimetres(1)])
    swollen = at_distance(matcher, millimetres(1), millimetres(2), 1.1)
    for month in np.linspace(0, 0.9, 24):
        hand = millimetres(1) + month * (swollen - millimetres(1))
        template = after_accept(matcher, template, hand)
    assert not matcher.accepts(matcher.distance(template.enrolled, swollen))
    assert matcher.accepts(bounded_distance(matcher, template, swollen))
    assert len(template.visits) == KEPT_VISITS


def test_near_misses_move_nothing(matcher, millimetres):
    template = Template.of([millimetres(1)])
    narrowly_accepted = at_distance(matcher, millimetres(1), millimetres(2), CONFIDENT + 0.02)
    for _ in range(20):
        template = after_accept(matcher, template, narrowly_accepted)
    np.testing.assert_array_equal(template.millimetres, millimetres(1))


@pytest.mark.parametrize("stranger", range(2, 8))
def test_a_template_cannot_be_walked_to_another_person(matcher, millimetres, stranger):
    template = Template.of([millimetres(1)])
    target = at_distance(matcher, millimetres(1), millimetres(stranger), MOST_REACH)  # a look-alike
    for _ in range(40):
        step = at_distance(matcher, template.millimetres, target, CONFIDENT - 0.3)
        template = after_accept(matcher, template, step)
    drift = matcher.distance(millimetres(1), template.millimetres) / matcher.threshold
    assert MOST_DRIFT / 2 < drift <= MOST_DRIFT
    assert matcher.accepts(matcher.distance(template.millimetres, target))
    assert not matcher.accepts(bounded_distance(matcher, template, target))


def test_a_gap_is_filled_only_from_two_visits_that_agree(matcher, millimetres):
    gaps = np.array(["bend" in name for name in scheme.NAMES])
    template = Template.of([np.where(gaps, np.nan, millimetres(1))])
    for visit in (np.where(gaps, -millimetres(1), millimetres(1, 1)), millimetres(1, 2)):
        template = after_accept(matcher, template, visit)
        assert np.isnan(template.enrolled[gaps]).all()
    template = after_accept(matcher, template, millimetres(1, 3))
    assert template.enrolled[gaps] == pytest.approx(
        (millimetres(1, 2) + millimetres(1, 3))[gaps] / 2
    )
