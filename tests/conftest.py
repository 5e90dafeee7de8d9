import gc
import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from appliance.files.models import read_matcher
from appliance.files.toml import read_toml
from appliance.files.vision_models import read_aam, read_locator
from appliance.geometry import scheme
from appliance.geometry.rig import Rig
from appliance.geometry.scheme import SIDE_VIEW, TOP_VIEW
from appliance.simulator.builds import LOW
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import photograph
from appliance.simulator.units import calibrated
from appliance.vision.reader import HandReader
from appliance.vision.runtime import prepare_process
from tests.pi import bench, unit
from tests.warm import commands

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


# Longest first, so that both workers end together, on short files.
SLOW_FILES = (
    "soak/terminal/test_endurance.py",
    "soak/terminal/test_kills.py",
    "site/test_three_doors.py",
    "lab/test_accuracy.py",
    "system/test_service.py",
    "lab/test_training.py",
    "daemon/test_daemon.py",
    "vision/test_kernel_cache.py",
    "lab/test_locator_training.py",
    "calibration/test_procedure.py",
    "cli/test_speed_commands.py",
    "cli/test_terminal_commands.py",
    "hardware/test_osdp.py",
    "calibration/test_two_units.py",
    "daemon/test_pace.py",
    "daemon/test_care.py",
    "web/test_terminal.py",
    "web/test_every_route.py",
    "door/test_whatever_happens.py",
)


def pytest_configure(config):
    config.option.loadscopereorder = False  # or xdist starts with the files that have most tests
    # Each worker has one core, on which a library's other threads would only spin.
    os.environ.update(OMP_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    prepare_process()
    gc.set_threshold(50_000)  # at the usual 700, it walks the libraries' objects again and again


def pytest_collection_modifyitems(items):
    places = {Path(__file__).parent / name: place for place, name in enumerate(SLOW_FILES)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


def absent(message):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


@pytest.fixture(scope="session")
def pytorch():
    if not find_spec("litert_torch"):
        absent("PyTorch is not installed: run `make setup-training`")


@pytest.fixture(scope="session")
def photos():
    folder = os.environ.get("HANDGATE_PHOTOS")
    if not (folder and Path(folder, "pegboard").is_dir()):
        absent("HANDGATE_PHOTOS does not name the folder of real photographs (docs/training.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def pegboard(photos):
    return photos / "pegboard"


@pytest.fixture(scope="session")
def aam():
    return read_aam()


@pytest.fixture(scope="session")
def matcher():
    return read_matcher().on(reference_rig())


@pytest.fixture(scope="session")
def reader_for(aam):
    locator = read_locator()
    return lambda rig: HandReader(rig, aam, locator)


@pytest.fixture(scope="session")
def reader(reader_for):
    return reader_for(reference_rig())


@pytest.fixture(scope="session")
def pegboard_reader(reader_for, pegboard):
    return reader_for(read_toml(pegboard / "rig.toml", Rig))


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

    weights = matcher.weights
    spreads = [
        np.linalg.cholesky(each) for each in (weights.covariance, weights.revisit_covariance)
    ]

    def measurements(person, visit=0):
        own = spreads[0] @ np.random.default_rng(person).standard_normal(len(TOP_VIEW))
        change = spreads[1] @ np.random.default_rng((person, visit + 1)).standard_normal(len(own))
        result = np.empty(len(scheme.NAMES))
        result[TOP_VIEW], result[SIDE_VIEW] = weights.mean + 0.75 * own + 0.4 * change, (16.0, 28.0)
        return result.round(3)

    return measurements


@pytest.fixture(scope="session")
def handgate():
    """Runs the installed command: from a cold start, if it is given an `env`."""

    def run(*arguments, **options):
        command = [Path(sys.executable).with_name("handgate"), *map(str, arguments)]
        if "env" not in options:
            return commands.run(command, timeout=300, **options)
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    return run


@pytest.fixture
def pi(tmp_path, monkeypatch):
    """A fake Pi, under this process's drivers and those of the commands that it starts."""
    fake = bench.FakePi(tmp_path / "pi")
    unit.attach(fake.folder, monkeypatch.setattr, monkeypatch.setitem)
    for name, value in fake.environment.items():
        monkeypatch.setenv(name, value)
    for name in ("RPi", "RPi.GPIO"):  # they would still hold an earlier test's chip
        sys.modules.pop(name, None)
    return fake


@pytest.fixture(scope="session")
def low_rig():
    return calibrated(LOW)
