"""Whole commands, start-up included: how to time one, and those that study many hands."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from appliance.files.toml import read_toml
from appliance.geometry.rig import Rig
from appliance.speed.site import make_site

HANDGATE = Path(sys.executable).with_name("handgate")
LEAST_GAIN = 1.15  # from a second core
# A small parent for the command, whose peak would otherwise include that of this process.
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float  # at the peak of its largest process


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


def cost(arguments: Sequence[str | Path], typed: str = "", status: int = 0, **options) -> Cost:
    command = [sys.executable, "-S", "-c", _METER, HANDGATE, *arguments]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, **options)
    if done.returncode != status:
        sys.exit(f"{arguments} ended with {done.returncode}:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))
