"""The network and the fit, on real hands of a kind that they never saw."""

from collections import defaultdict
from itertools import combinations

import cv2
import numpy as np
import pytest

from appliance.files.models import BUNDLED, LOCATOR
from appliance.files.photos import read_photo
from appliance.files.tables import read_table
from appliance.files.toml import read_toml
from appliance.geometry import landmarks, scheme
from appliance.geometry.rig import Rig


@pytest.fixture(scope="module")
def backs(photos, reader_for):
    folder = photos / "backs"
    reader = reader_for(read_toml(folder / "rig.toml", Rig))
    rows = [row.cells for row in read_table(folder / "manifest.csv", ["file"])]
    return [(row, reader.read(read_photo(folder / row["file"]))) for row in rows]


def found(row, reading):
    labels = np.array(row["fingertips"].split(), float).reshape(-1, 2)
    if reading.outline is None:
        return False
    return 0.32 * np.linalg.norm(reading.outline[landmarks.TIPS] - labels, axis=1)[1:].max() < 15


def test_the_network_is_under_a_megabyte():
    assert (BUNDLED / LOCATOR).stat().st_size < 10**6


@pytest.mark.parametrize("skin", ["very fair", "fair", "medium", "dark"])
def test_fingertips_are_found_on_every_skin(backs, skin):
    hits = [
        found(row, reading) for row, reading in backs if row["skin"] == skin and row["fingertips"]
    ]
    assert np.mean(hits) >= 0.9


def test_most_are_measured_and_none_from_a_wrong_fit(backs):
    measured = [(row, reading) for row, reading in backs if not reading.reason]
    assert len(measured) > 0.65 * len(backs)
    assert all(found(row, reading) for row, reading in measured if row["fingertips"])


def test_proportions_repeat_for_one_person(backs):
    columns, apart = [scheme.INDEX[name] for name in scheme.AXES[:12]], defaultdict(list)
    hands = [(row, np.log(each.millimetres[columns])) for row, each in backs if not each.reason]
    for (first, a), (second, b) in combinations(hands, 2):
        if first["hand"] == second["hand"]:
            change = np.nanmedian(np.abs(a - b - np.nanmedian(a - b)))
            apart[first["person"] == second["person"]].append(change)
    assert np.median(apart[True]) < min(0.025, 0.7 * np.median(apart[False]))


@pytest.mark.parametrize("degrees", range(0, 360, 45))
@pytest.mark.parametrize("flip", [1, -1])
def test_either_hand_is_found_at_any_angle(reader_for, pegboard, degrees, flip):
    reader, photo = reader_for(Rig(mm_per_pixel=0.25)), read_photo(pegboard / "p21_01.jpg")
    turn = cv2.getRotationMatrix2D((0, 0), degrees + 10, 1)[:, :2] * (flip, 1)
    move = np.column_stack([turn, (600, 600) - turn @ (560, 384)])
    expected = reader.read(photo).outline[landmarks.TIPS] @ turn.T + move[:, 2]
    reading = reader.read(cv2.warpAffine(photo, move, (1200, 1200), borderValue=25))
    assert reading.reason is None
    assert reading.outline[landmarks.TIPS] == pytest.approx(expected, abs=8)
