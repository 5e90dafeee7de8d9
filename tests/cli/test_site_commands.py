"""A site whose rig measures every hand a little differently from the bundled models' rig."""

import json
from itertools import permutations

import numpy as np
import pytest

from appliance.files.photos import read_photo
from appliance.files.toml import read_toml
from appliance.hardware.clock import SystemClock
from appliance.lab.site import LEAST_TO_REFIT
from appliance.matching.template import Template
from appliance.simulator.reference import reference_rig
from appliance.store.home import create_home, open_home
from appliance.terminal.settings import Settings
from appliance.vision import scheme
from appliance.vision.rig import Rig

BIAS = np.random.default_rng(0).normal(0, 0.15, len(scheme.NAMES))


@pytest.fixture
def site(tmp_path, millimetres):
    def with_people(count):
        create_home(tmp_path, Settings(timezone="UTC"), reference_rig())
        with open_home(tmp_path) as home:
            for person in range(count):
                placements = [millimetres(person, visit) + BIAS for visit in range(3)]
                home.people.enrol(str(person), Template.of(placements), SystemClock().stamp())
        return tmp_path

    return with_people


def test_too_few_people_change_nothing(handgate, site, matcher):
    folder = site(LEAST_TO_REFIT - 1)
    done = handgate("refit", "--home", folder)
    assert (done.returncode, "there are 59; the door is as it was" in done.stderr) == (1, True)
    report = json.loads(handgate("false-accepts", "--home", folder).stdout)
    assert (report["weights"], report["people"]) == ("bundled", 59)
    assert report["threshold"] == round(matcher.threshold, 3)


def test_a_refit_holds_for_newcomers_and_can_be_undone(handgate, site, matcher, millimetres):
    folder = site(LEAST_TO_REFIT)
    with open_home(folder) as running:  # as the daemon has it
        assert running.matchers.in_force().gate == matcher.gate
        report = json.loads(handgate("refit", "--home", folder).stdout)
        assert (report["weights"], report["estimate"] < 0.001) == ("site", True)

        refitted = running.matchers.in_force()
        assert refitted.gate != matcher.gate
        pairs = [
            [refitted.probe([millimetres(p, visit) + BIAS]) for visit in (0, 9)]
            for p in range(100, 160)
        ]
        assert all(refitted.accepts(refitted.distance(*pair)) for pair in pairs)
        strangers = [refitted.distance(a[0], b[1]) for a, b in permutations(pairs, 2)]
        assert np.mean(np.less(strangers, refitted.threshold)) <= 0.001

        (folder / "rig.toml").write_text("mm_per_pixel = 0.3")
        with open_home(folder) as moved:
            assert moved.matchers.in_force().gate == matcher.gate
        assert handgate("refit", "--undo", "--home", folder).returncode == 0
        assert running.matchers.in_force().gate == matcher.gate
    assert handgate("events", "--home", folder).stdout.count('"refitted"') == 2


def test_identify_names_a_hand_or_says_why_not(handgate, pegboard, pegboard_reader, tmp_path):
    create_home(tmp_path, Settings(timezone="UTC"), read_toml(pegboard / "rig.toml", Rig))
    with open_home(tmp_path) as home:
        for person in ("01", "21"):
            hand = pegboard_reader.read(read_photo(pegboard / f"p{person}_01.jpg")).millimetres
            home.people.enrol(person, Template.of([hand]), SystemClock().stamp())
    images = [pegboard / name for name in ("p21_02.jpg", "p38_03.jpg", "rig.toml")]
    lines = map(json.loads, handgate("identify", "--home", tmp_path, *images).stdout.splitlines())
    answers = [(line["decision"], line["id"]) for line in lines]
    assert answers == [("accept", "21"), ("reject", None), ("retry", None)]
