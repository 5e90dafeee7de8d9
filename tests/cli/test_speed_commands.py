import json
import os

import pytest

from appliance.geometry.rig import Rig
from appliance.speed.report import rows
from appliance.speed.site import make_site
from appliance.speed.unit import Figures

VISION = {"appliance.vision", "ai_edge_litert", "cv2", "numba"}


def imports(handgate, *arguments):
    done = handgate(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, input="")
    assert done.returncode == 0, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_commands_that_need_no_vision_do_not_import_it(handgate, tmp_path):
    assert not imports(handgate, "--help") & {*VISION, "numpy"}
    assert not imports(handgate, "init", "--timezone", "UTC", "--home", tmp_path / "new") & VISION
    make_site(tmp_path / "site", Rig(mm_per_pixel=0.25), 60)
    for command in ("events", "false-accepts", "refit"):
        assert not imports(handgate, command, "--home", tmp_path / "site") & VISION, command
    assert imports(handgate, "compile") >= VISION


def test_bench_times_this_machine_and_leaves_nothing(handgate, tmp_path):
    done = handgate("bench", "--json", "--people", 200, "--scratch", tmp_path)
    report = json.loads(done.stdout)
    missed, figures = report.pop("missed"), Figures(**report)
    assert ("Every target was met" in done.stderr) == (missed == 0)
    assert figures.people == 200
    assert all(row.value > 0 for row in rows(figures))
    assert figures.rest_to_relay_frames > 3  # three frames must show the hand at rest
    assert not [*tmp_path.iterdir()]


def test_a_missed_target_is_marked():
    figures = Figures(10, *[1.0] * 12)
    assert not any("MISSED" in str(row) for row in rows(figures))
    slow = Figures(**vars(figures) | {"ready_seconds": 2.1})
    assert [row.value for row in rows(slow) if "MISSED" in str(row)] == [2.1]


@pytest.mark.parametrize("option", [("--people", 0), ("--scratch", "nowhere")])
def test_bench_refuses_what_it_cannot_do(handgate, option):
    done = handgate("bench", *option)
    assert done.returncode
    assert option[0] in done.stderr
    assert "Traceback" not in done.stderr
