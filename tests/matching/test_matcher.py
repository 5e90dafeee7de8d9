import math

import numpy as np
import pytest
from scipy.stats import chi2

from appliance.matching import distances
from appliance.matching.matcher import LEAST_SHARED, UNIT_PROBABILITY
from appliance.matching.quantile import lower_quantile
from appliance.matching.template import Template
from appliance.vision import scheme
from appliance.vision.scheme import TOP_VIEW


def test_jains_four_distances():
    differences, deviations = np.array([3, -4, np.nan]), np.array([1.5, 1, 2])
    assert distances.absolute(differences) == 7
    assert distances.weighted_absolute(differences, deviations) == 6
    assert distances.euclidean(differences) == 5
    assert distances.weighted_euclidean(differences, deviations) == pytest.approx(math.sqrt(20))


def test_a_template_averages_what_each_placement_has():
    template = Template.of([np.array([1, 2, np.nan]), np.array([3, np.nan, np.nan])])
    assert template.millimetres == pytest.approx([2, 2, np.nan], nan_ok=True)
    assert template.placements == 2


def test_a_return_visit_is_accepted_and_a_stranger_is_not(matcher, millimetres):
    template = Template.of([millimetres(1, visit) for visit in range(5)])
    assert matcher.accepts(matcher.distance(template, millimetres(1, 9)))
    assert not matcher.accepts(matcher.distance(template, millimetres(2)))


@pytest.mark.parametrize("count", [LEAST_SHARED, len(TOP_VIEW)])
def test_the_quantile_of_equal_variances_is_the_chi_squared_one(count):
    expected = 3 * chi2.ppf(UNIT_PROBABILITY, count)
    assert lower_quantile(np.full(count, 3.0), UNIT_PROBABILITY) == pytest.approx(
        expected, rel=0.01
    )


def test_the_quantile_of_unequal_variances_matches_a_simulation():
    variances = np.geomspace(0.5, 200, 30)
    sums = np.random.default_rng(0).chisquare(1, (200_000, 30)) @ variances
    assert lower_quantile(variances, 0.002) == pytest.approx(np.quantile(sums, 0.002), rel=0.03)


def test_too_little_in_common_is_never_accepted(matcher, millimetres):
    probe = millimetres(1)
    probe[TOP_VIEW[LEAST_SHARED - 1 :]] = np.nan
    assert not matcher.accepts(matcher.distance(Template(millimetres(1), 5), probe))


def test_thickness_can_only_reject(matcher, millimetres):
    def distance(palm_thickness):
        probe = millimetres(1, 1)
        probe[scheme.INDEX["palm_thickness"]] = palm_thickness
        return matcher.distance(Template(millimetres(1), 5), probe)

    assert distance(np.nan) == pytest.approx(distance(28))
    assert distance(28) < distance(30) < matcher.threshold < distance(18)


def test_a_plaster_is_left_out(matcher, millimetres):
    plastered, at = millimetres(1), scheme.INDEX["ring_width_37"]
    plastered[at] += 3
    assert np.flatnonzero(np.isnan(matcher.screened(plastered))).tolist() == [at]


def test_a_ring_does_not_lock_its_wearer_out(matcher, millimetres):
    with_ring = millimetres(1, 1)
    with_ring[[scheme.INDEX["ring_width_68"], scheme.INDEX["ring_width_76"]]] += 3
    assert matcher.accepts(
        matcher.distance(Template(millimetres(1), 5), matcher.probe([with_ring]))
    )


def test_the_odd_placement_is_found(matcher, millimetres):
    placements = [millimetres(1, visit) for visit in range(5)]
    assert matcher.agreeing(placements) == [0, 1, 2, 3, 4]
    placements[1] = millimetres(2)
    assert matcher.agreeing(placements) == [0, 2, 3, 4]
    placements[3] = millimetres(2, 1)
    assert matcher.agreeing(placements) == [0, 2, 4]
    assert matcher.agreeing(placements[:2]) == [0]


def test_nan_is_never_accepted(matcher):
    assert not matcher.accepts(math.nan)
