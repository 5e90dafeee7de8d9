"""Whole commands, start-up included, on small and large inputs. Usage: commands.py PHOTOS"""

import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.files.models import read_matcher
from appliance.files.toml import read_toml
from appliance.geometry.rig import Rig
from appliance.geometry.scheme import NAMES, TOP_VIEW
from appliance.hardware.clock import SystemClock
from appliance.matching.template import Template
from appliance.store.home import create_home, open_home
from appliance.terminal.settings import Settings

HANDGATE = Path(sys.executable).with_name("handgate")


def main(photos: Path) -> None:
    board = photos / "pegboard"
    images, rig = sorted(board.glob("*.jpg")), ["--rig", board / "rig.toml"]
    with TemporaryDirectory() as scratch:
        trials = {count: Path(scratch, f"{count}.csv") for count in (1, 150)}
        for count, path in trials.items():
            rows = (f"{a},{b}\n" for a, b in product(images[:count], images[-count:]))
            path.write_text("template,probe\n" + "".join(rows))
        report = ["--out", Path(scratch, "report.html")]
        commands = {
            "--help": ["--help"],
            "measure, 1 photo": ["measure", "--json", *rig, images[0]],
            f"measure, {len(images)} photos": ["measure", "--json", *rig, *images],
            "score, 1 trial": ["score", *rig, trials[1]],
            "score, 22,500 trials of 300 photos": ["score", *rig, trials[150]],
            "replay, 1 probe": ["replay", *rig, *images[:2]],
            "replay, 100 probes": ["replay", *rig, *images[:101]],
            "demo --headless": ["demo", "--headless"],
            "evaluate, backs/": ["evaluate", photos / "backs", *report],
            "evaluate, pegboard/, retraining": ["evaluate", board, *report],
        }
        for people in (60, 5000):
            home = ["--home", site(Path(scratch, str(people)), people, board / "rig.toml")]
            commands[f"identify, 1 photo, {people} people"] = ["identify", *home, images[0]]
            commands[f"refit, {people} people"] = ["refit", *home]
        seconds(commands["demo --headless"])  # compiles the kernels
        for title, arguments in commands.items():
            print(f"{title:<36} {seconds(arguments):6.2f} s", flush=True)


def site(folder: Path, people: int, rig_file: Path) -> Path:
    """A terminal with so many made-up hands enrolled."""
    create_home(folder, Settings(timezone="UTC"), read_toml(rig_file, Rig))
    weights, random = read_matcher().weights, np.random.default_rng(0)
    hands = np.full((people, 5, len(NAMES)), np.nan)
    hands[..., TOP_VIEW] = random.multivariate_normal(weights.mean, weights.covariance, (people, 1))
    hands += random.normal(0, 0.05, hands.shape)
    with open_home(folder) as home:
        for number, placements in enumerate(hands):
            home.people.enrol(str(number), Template.of(list(placements)), SystemClock().stamp())
    return folder


def seconds(arguments: list[str | Path]) -> float:
    began = time.perf_counter()
    subprocess.run([HANDGATE, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    main(Path(sys.argv[1]))
