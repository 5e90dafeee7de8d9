"""A site whose rig measures every hand a little differently from the bundled models' rig."""

import json
from itertools import permutations

import numpy as np
import pytest

from appliance.access.settings import Settings
from appliance.files.photos import read_photo
from appliance.files.toml import read_toml
from appliance.geometry import scheme
from appliance.geometry.rig import Rig
from appliance.lab.gate_training import LEAST_PEOPLE
from appliance.matching.template import Template
from appliance.simulator.reference import reference_rig
from appliance.store.home import create_home, open_home
from tests.acts import enrol

BIAS = np.random.default_rng(0).normal(0, 0.15, len(scheme.NAMES))


@pytest.fixture
def site(tmp_path, millimetres):
    def with_people(count):
        create_home(tmp_path, Settings(timezone="UTC"), reference_rig())
        with open_home(tmp_path) as home:
            for person in range(count):
                placements = [millimetres(person, visit) + BIAS for visit in range(3)]
                enrol(home, str(person), Template.of(placements))
        return tmp_path

    return with_people


def test_too_few_people_change_nothing(handgate, site, matcher):
    folder = site(LEAST_PEOPLE - 1)
    done = handgate("refit", "--home", folder)
    assert (done.returncode, "there are 59; the door is as it was" in done.stderr) == (1, True)
    report = json.loads(handgate("false-accepts", "--home", folder).stdout)
    assert (report["weights"], report["people"]) == ("bundled", 59)
    assert report["threshold"] == round(matcher.threshold, 3)


def test_one_hand_under_two_ids_is_named_and_a_gappy_enrolment_is_not_counted(
    handgate, site, millimetres
):
    folder, gaps = site(12), np.arange(len(BIAS)) % 3 == 0
    with open_home(folder) as home:
        for typed_id, hand in (
            ("99", millimetres(3, 7)),
            ("98", np.where(gaps, np.nan, millimetres(50))),
        ):
            enrol(home, typed_id, Template.of([hand + BIAS]))
    report = json.loads(handgate("false-accepts", "--home", folder).stdout)
    assert (report["people"], report["accepted"], report["alike"]) == (13, 2, [["3", "99"]])
    assert report["estimate"] >= 0.013


def test_hands_under_two_ids_do_not_pass_for_more_people_or_tighten_a_refit(
    handgate, site, millimetres
):
    folder = site(LEAST_PEOPLE - 1)

    def refit_with(*people):
        with open_home(folder) as home:
            for person in people:
                enrol(home, f"9{person:03}", Template.of([millimetres(person, 7) + BIAS]))
        return handgate("refit", "--home", folder)

    assert "there are 59" in refit_with(1, 2, 3).stderr
    report = json.loads(refit_with(LEAST_PEOPLE).stdout)
    assert report["threshold"] > 0.45
    assert report["alike"] == [["1", "9001"], ["2", "9002"], ["3", "9003"]]


def test_a_refit_holds_for_newcomers_and_can_be_undone(
    handgate, site, matcher, millimetres, monkeypatch
):
    folder = site(LEAST_PEOPLE)
    with open_home(folder) as running:  # as the daemon has it
        assert running.matchers.in_force().gate == matcher.gate
        report = json.loads(handgate("refit", "--home", folder).stdout)
        assert (report["weights"], report["alike"]) == ("site", [])

        refitted = running.matchers.in_force()
        assert refitted.gate != matcher.gate
        pairs = [
            [refitted.probe([millimetres(p, visit) + BIAS]) for visit in (0, 9)]
            for p in range(100, 160)
        ]
        assert all(refitted.accepts(refitted.distance(*pair)) for pair in pairs)
        strangers = [refitted.distance(a[0], b[1]) for a, b in permutations(pairs, 2)]
        assert np.mean(np.less(strangers, refitted.threshold)) <= 0.001

        with monkeypatch.context() as upgrade:
            upgrade.setattr("appliance.store.matchers.vision_digest", lambda: "retrained")
            assert running.matchers.refitted() is None
        (folder / "rig.toml").write_text("mm_per_pixel = 0.3")
        with open_home(folder) as moved:
            assert moved.matchers.in_force().gate == matcher.gate
        assert handgate("refit", "--undo", "--home", folder).returncode == 0
        assert running.matchers.in_force().gate == matcher.gate
    assert handgate("events", "--home", folder).stdout.count('"refitted"') == 2


def test_identify_does_not_follow_a_template_beyond_its_enrolment(
    handgate, pegboard, pegboard_reader, tmp_path
):
    create_home(tmp_path, Settings(timezone="UTC"), read_toml(pegboard / "rig.toml", Rig))
    now, enrolled = (
        pegboard_reader.read(read_photo(pegboard / f"p{n}_01.jpg")).millimetres
        for n in ("21", "01")
    )
    with open_home(tmp_path) as home:
        enrol(home, "1", Template(now, enrolled))
    line = json.loads(handgate("identify", "--home", tmp_path, pegboard / "p21_02.jpg").stdout)
    assert line["distance"] < line["threshold"]
    assert (line["decision"], line["id"]) == ("reject", None)


def test_identify_is_as_strict_as_the_door(handgate, pegboard, pegboard_reader, tmp_path):
    hand, thresholds = pegboard_reader.read(read_photo(pegboard / "p21_01.jpg")).millimetres, []
    for one_in in (1000, 50_000):
        settings = Settings(timezone="UTC", visit={"false_accept_one_in": one_in})
        create_home(folder := tmp_path / str(one_in), settings, pegboard_reader.rig)
        with open_home(folder) as home:
            enrol(home, "1", Template.of([hand]))
        line = handgate("identify", "--home", folder, pegboard / "p21_02.jpg").stdout
        thresholds.append(json.loads(line)["threshold"])
    assert thresholds[1] < thresholds[0]


def test_identify_names_a_hand_or_says_why_not(handgate, pegboard, pegboard_reader, tmp_path):
    create_home(tmp_path, Settings(timezone="UTC"), read_toml(pegboard / "rig.toml", Rig))
    with open_home(tmp_path) as home:
        for person in ("01", "21"):
            hand = pegboard_reader.read(read_photo(pegboard / f"p{person}_01.jpg")).millimetres
            enrol(home, person, Template.of([hand]))
    images = [pegboard / name for name in ("p21_02.jpg", "p38_03.jpg", "rig.toml")]
    lines = map(json.loads, handgate("identify", "--home", tmp_path, *images).stdout.splitlines())
    answers = [(line["decision"], line["id"]) for line in lines]
    assert answers == [("accept", "21"), ("reject", None), ("error", None)]
