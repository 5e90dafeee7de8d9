import numpy as np
import pytest

from appliance.geometry import scheme
from appliance.lab.accuracy import Estimate
from appliance.lab.papers import gross, jain
from appliance.lab.protocol import Sample

# From figure 6 of Gross et al.: mean, deviation and consistency of M2, M3 and M9 by labels.
FIGURE_6 = [
    (434.1935, 14.1436, 30.69893),
    (645.9435, 10.13595, 63.72795),
    (817.7293, 8.797033, 92.95512),
]


def test_consistency_reproduces_the_papers_figure():
    means, deviations, printed = np.transpose(FIGURE_6)
    # Two people either side of each average, so that a mean of ratios would not do.
    photos = np.sqrt(1.5) * np.array([[-1], [0], [1]])
    table = np.array(
        [0.8 * means + 1.5 * deviations * photos, 1.2 * means + 0.5 * deviations * photos]
    )
    assert gross.consistency(table) == pytest.approx(printed, rel=1e-5)


def test_the_best_subset_is_the_one_that_tells_people_apart():
    random = np.random.default_rng(0)
    table = 100 + random.normal(0, 0.1, (9, 3, len(scheme.DISTANCES)))
    table[..., [2, 5]] += 1000 + 10 * np.column_stack(np.divmod(range(9), 3))[:, None]
    subsets = gross.best_subsets(table)
    assert [len(each.names) for each in subsets] == [1, 2, 3, 4, 5, 6, 7]
    assert subsets[0].top_one.mean() < subsets[0].top_two.mean() < 1
    assert subsets[1].names == ("middle_root_to_tip", "wrist_to_thumb_valley")
    assert subsets[1].top_one.tolist() == [1, 1, 1]


def test_leave_one_out_takes_least_distances():
    hands = [("a", "1", 0), ("a", "1", 1), ("a", "2", 4), ("b", "1", 10)]
    samples = [Sample(person, sitting, np.array([at], float)) for person, sitting, at in hands]
    unit = np.std([0, 1, 4, 10])
    scores = jain.leave_one_out(samples, across_sittings=False)
    assert scores.genuine * unit == pytest.approx([1, 1, 3])
    assert scores.impostor * unit == pytest.approx([10, 9, 6, 6])
    assert jain.leave_one_out(samples, True).genuine * unit == pytest.approx([4, 3, 3])


def test_nothing_but_errors_among_few_people_is_no_proof_either():
    assert Estimate.of(1, [1] * 100, independent=30).least == pytest.approx(0.9, abs=0.01)


def test_no_errors_among_few_people_is_no_proof_of_none():
    assert Estimate.of(0, [0] * 100, independent=30).most == pytest.approx(3 / 30, rel=0.06)
