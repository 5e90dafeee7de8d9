import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from appliance.vision import kernel_cache

ROOT = Path(__file__).parents[2]


@pytest.fixture
def home(handgate, tmp_path):
    assert (
        handgate("init", "--timezone", "asia/kolkata", "--home", tmp_path / "door").returncode == 0
    )
    return tmp_path / "door"


def test_people_enrolled_in_one_run_are_known_in_the_next(handgate, home):
    assert (
        '"enrolled": true'
        in handgate("simulate", "--home", home, input="enrol 007 5  # a remark\n").stdout
    )
    result = handgate("simulate", "--home", home, input="visit 007 6\nvisit x 5\n")
    assert result.returncode == 1
    assert "an ID is 1 to 14 digits, not 'x'" in result.stderr
    events = [json.loads(line) for line in handgate("events", "--home", home).stdout.splitlines()]
    assert [(each["outcome"], each["id"]) for each in events] == [
        ("consented", "007"),
        ("added", "007"),
        ("enrolled", "007"),
        ("rejected", "007"),
    ]
    assert events[0]["time"].endswith("+05:30")


def test_a_hand_is_identified_until_it_is_enrolled_twice(handgate, home):
    config = home / "config.toml"
    config.write_text(config.read_text().replace("identify = false", "identify = true"))
    script = "enrol 1 5\nidentify 5 6\nenrol 2 5\nidentify 5\n"
    lines = [
        *map(json.loads, handgate("simulate", "--home", home, input=script).stdout.splitlines())
    ]
    assert [line.get("unlocked") for line in lines] == [None, True, False, None, False]
    assert ["warning" in line for line in lines] == [False, False, False, True, False]
    events = [*map(json.loads, handgate("events", "--home", home).stdout.splitlines())]
    accepted = next(each for each in events if each["outcome"] == "accepted")
    assert (accepted["id"], *map(events[-2].get, ("id", "by", "resembles"))) == ("1", "2", "1", "1")


def test_the_simulator_works_keys_cards_switches_and_the_clock(handgate, home):
    for command in (
        ["schedules", "set", "Open", "Mon 9-17", "--unlocks"],
        ["people", "add", "7", "--card", "137:9", "--pin", "--entry", "card+pin"],
    ):
        handgate(*command, "--home", home, input="1234", check=True)
    script = "clock 2030-01-07 10:00\ncard 137:9\nkeys 1234#\nkeys *\ncase open\n"
    lines = map(json.loads, handgate("simulate", "--home", home, input=script).stdout.splitlines())
    assert [(each["display"], each["on"]) for each in lines][1:] == [
        ("PIN, then #", []),
        ("Welcome", ["relay"]),
        ("The door is unlocked", ["relay"]),
        ("No entry", ["aux_1"]),
    ]


def test_init_never_overwrites_a_terminal(handgate, home):
    key = (home / "master.key").read_bytes()
    result = handgate("init", "--timezone", "UTC", "--home", home)
    assert (result.returncode, (home / "master.key").read_bytes()) == (1, key)
    assert "nothing was changed" in result.stderr


def test_init_with_a_wrong_zone_makes_nothing(handgate, tmp_path):
    result = handgate("init", "--timezone", "New York", "--home", tmp_path / "door")
    assert "such as America/New_York" in result.stderr
    assert not (tmp_path / "door").exists()


def test_a_wrong_configuration_stops_the_terminal_with_one_line(handgate, home):
    (home / "config.toml").write_text('timezone = "UTC"\nunlock = 3\n')
    result = handgate("simulate", "--home", home, input="")
    assert result.returncode == 1
    assert result.stderr == f"handgate: {home / 'config.toml'}: unlock: unknown setting\n"


def test_a_signal_that_lands_in_a_finaliser_still_ends_the_command():
    code = """
import signal, time
from appliance.cli.endings import end_by_unwinding
class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
end_by_unwinding()
Finalised()
time.sleep(20)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 143


def test_help_does_not_load_vision():
    code = "import sys, appliance.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    site = tmp_path / "site"
    build = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*build, "--target", site, ROOT], check=True, capture_output=True)
    for kernel in (x for folder in kernel_cache.folders() for x in folder.glob("*.kernel")):
        (cache := site / "appliance/vision/__pycache__").mkdir(exist_ok=True)
        shutil.copy(kernel, cache)  # used only if the wheel has the very source that made it
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(site)}, "text": True}
    where = [sys.executable, "-c", "import appliance; print(appliance.__file__)"]
    assert subprocess.check_output(where, **options).startswith(str(site))
    output = subprocess.check_output([site / "bin" / "handgate", "demo", "--headless"], **options)
    assert output == "The relay pulsed once, for the enrolled hand only.\n"
    for needed in ("web/templates/base.html", "web/static/console.js", "demo/terminal.html"):
        assert (site / "appliance" / needed).exists()
