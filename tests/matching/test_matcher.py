import math
from dataclasses import replace

import numpy as np
import pytest

from appliance.files.models import read_matcher
from appliance.geometry import scheme
from appliance.geometry.rig import Rig
from appliance.geometry.scheme import TOP_VIEW
from appliance.matching import distances
from appliance.matching.matcher import LEAST_SHARED
from appliance.matching.template import Template
from appliance.simulator.reference import reference_rig


def test_jains_four_distances():
    differences, deviations = np.array([3, -4, np.nan]), np.array([1.5, 1, 2])
    assert distances.absolute(differences) == 7
    assert distances.weighted_absolute(differences, deviations) == 6
    assert distances.euclidean(differences) == 5
    assert distances.weighted_euclidean(differences, deviations) == pytest.approx(math.sqrt(20))


def test_a_template_averages_what_each_placement_has():
    template = Template.of([np.array([1, 2, np.nan]), np.array([3, np.nan, np.nan])])
    assert template.millimetres == pytest.approx([2, 2, np.nan], nan_ok=True)


def test_a_return_visit_is_accepted_and_a_stranger_is_not(matcher, millimetres):
    template = Template.of([millimetres(1, visit) for visit in range(5)]).millimetres
    assert matcher.accepts(matcher.distance(template, millimetres(1, 9)))
    assert not matcher.accepts(matcher.distance(template, millimetres(2)))


def test_no_value_in_a_gap_could_bring_two_hands_nearer(matcher, millimetres):
    template, probe, at = millimetres(1), millimetres(2), scheme.INDEX["ring_width_20mm"]

    def difference(value):
        probe[at] = value
        return matcher.weights.compare(template, probe).difference

    least = min(map(difference, probe[at] + np.linspace(-3, 3, 121)))
    assert difference(np.nan) == pytest.approx(least, rel=0.02)


@pytest.mark.parametrize("kept", [0, int(LEAST_SHARED * len(TOP_VIEW)) - 1])
def test_too_little_in_common_is_never_accepted(matcher, millimetres, kept):
    probe = millimetres(1)
    probe[TOP_VIEW[kept:]] = np.nan
    assert matcher.distance(millimetres(1), probe) == math.inf


def test_thickness_can_only_reject(matcher, millimetres):
    def distance(palm_thickness):
        probe = millimetres(1, 1)
        probe[scheme.INDEX["palm_thickness"]] = palm_thickness
        return matcher.distance(millimetres(1), probe)

    assert distance(np.nan) == pytest.approx(distance(28))
    assert distance(28) < distance(30) < matcher.threshold < distance(21)


def test_a_ring_is_left_out_and_its_wearer_let_in(matcher, millimetres):
    with_ring, at = millimetres(1, 1), [scheme.INDEX[f"ring_width_{mm}mm"] for mm in (40, 44)]
    with_ring[at] += 4
    probe = matcher.probe([with_ring])
    assert np.isnan(probe[at]).all()
    assert np.isnan(probe).sum() < 6
    assert matcher.accepts(matcher.distance(millimetres(1), probe))


@pytest.mark.parametrize("rig", [reference_rig(), Rig(mm_per_pixel=0.25)])
def test_weights_from_another_rig_are_used_with_caution(rig):
    model = read_matcher()
    assert model.on(rig).gate == model.cautious
    assert replace(model, rig=rig.digest).on(rig).gate == model.fitted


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
