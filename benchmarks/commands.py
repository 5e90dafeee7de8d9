"""Whole commands, start-up included, on small and large inputs."""

import os
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.files.toml import read_toml
from appliance.geometry.rig import Rig
from appliance.speed.site import make_site

HANDGATE = Path(sys.executable).with_name("handgate")
LEAST_GAIN = 1.15  # from a second core


def main(photos: Path) -> list[bool]:
    board = photos / "pegboard"
    images, rig = sorted(board.glob("*.jpg")), ["--rig", board / "rig.toml"]
    with TemporaryDirectory() as scratch:
        trials = {count: Path(scratch, f"{count}.csv") for count in (1, 150)}
        for count, path in trials.items():
            rows = (f"{a},{b}\n" for a, b in product(images[:count], images[-count:]))
            path.write_text("template,probe\n" + "".join(rows))
        report = ["--out", Path(scratch, "report.html")]
        many_photos, many_trials = (
            f"measure, {len(images)} photos",
            "score, 22,500 trials, 300 photos",
        )
        commands = {
            "--help": ["--help"],
            "measure, 1 photo": ["measure", "--json", *rig, images[0]],
            many_photos: ["measure", "--json", *rig, *images],
            "score, 1 trial": ["score", *rig, trials[1]],
            many_trials: ["score", *rig, trials[150]],
            "replay, 1 probe": ["replay", *rig, *images[:2]],
            "replay, 100 probes": ["replay", *rig, *images[:101]],
            "demo --headless": ["demo", "--headless"],
            "evaluate, backs/": ["evaluate", photos / "backs", *report],
            "evaluate, pegboard/, retraining": ["evaluate", board, *report],
        }
        for people in (60, 5000):
            make_site(Path(scratch, str(people)), read_toml(board / "rig.toml", Rig), people)
            home = ["--home", Path(scratch, str(people))]
            commands[f"identify, 1 photo, {people} people"] = ["identify", *home, images[0]]
            commands[f"events, {people} people"] = ["events", *home]
            commands[f"refit, {people} people"] = ["refit", *home]
        for title, arguments in commands.items():
            print(f"{title:<40} {seconds(arguments):6.2f} s", flush=True)
        return [gains(title, commands[title]) for title in (many_photos, many_trials)]


def gains(title: str, arguments: list[str | Path]) -> bool:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        sys.exit("A second core is needed to time what it gains.")
    one, two = (min(seconds(arguments, cores[:count]) for _ in range(3)) for count in (1, 2))
    print(f"{title}: {one:.2f} s on one core, {two:.2f} s on two", flush=True)
    return one / two > LEAST_GAIN


def seconds(arguments: list[str | Path], cores: list[int] | None = None) -> float:
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
    began = time.perf_counter()
    subprocess.run([*pinned, HANDGATE, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began
