import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from appliance.files.models import read_aam, read_matcher
from appliance.files.toml import read_toml
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import Conditions, photograph
from appliance.vision import scheme
from appliance.vision.reader import HandReader
from appliance.vision.rig import Rig
from appliance.vision.scheme import SIDE_VIEW, TOP_VIEW

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def photos():
    folder = os.environ.get("HANDGATE_PHOTOS")
    if folder and Path(folder, "pegboard").is_dir():
        return Path(folder).resolve()
    message = "HANDGATE_PHOTOS does not name the folder of real photographs (docs/training.md)"
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    return None


@pytest.fixture(scope="session")
def pegboard(photos):
    return photos / "pegboard"


@pytest.fixture(scope="session")
def aam():
    return read_aam()


@pytest.fixture(scope="session")
def matcher():
    return read_matcher()


@pytest.fixture(scope="session")
def reader(aam):
    return HandReader(reference_rig(), aam)


@pytest.fixture(scope="session")
def pegboard_reader(aam, pegboard):
    return HandReader(read_toml(pegboard / "rig.toml", Rig), aam)


@pytest.fixture(scope="session")
def rendered():
    """A frame of the reference rig, with this person's hand in this pose."""

    @cache
    def frame(person=1, **pose):
        return photograph(Hand.of_person(person), Pose(**pose), Conditions())

    return frame


@pytest.fixture(scope="session")
def millimetres(matcher):
    """A made-up person's measurements; each visit differs a little."""

    def measurements(person, visit=0):
        own = np.random.default_rng(person).multivariate_normal(matcher.mean, matcher.covariance)
        change = np.random.default_rng((person, visit)).normal(0, 0.003, len(own))
        result = np.empty(len(scheme.NAMES))
        result[TOP_VIEW], result[SIDE_VIEW] = np.exp(own + change), (16.0, 28.0)
        return result

    return measurements


@pytest.fixture(scope="session")
def handgate():
    """Runs the installed command."""

    def run(*arguments, **options):
        command = [Path(sys.executable).with_name("handgate"), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    return run
