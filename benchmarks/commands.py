"""Whole commands, start-up included, on small and large inputs. Usage: commands.py PHOTOS"""

import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

HANDGATE = Path(sys.executable).with_name("handgate")


def main(photos: Path) -> None:
    board = photos / "pegboard"
    images, rig = sorted(board.glob("*.jpg")), ["--rig", board / "rig.toml"]
    with TemporaryDirectory() as scratch:
        trials = {count: Path(scratch, f"{count}.csv") for count in (1, 150)}
        for count, path in trials.items():
            rows = (f"{a},{b}\n" for a, b in product(images[:count], images[-count:]))
            path.write_text("template,probe\n" + "".join(rows))
        commands = {
            "--help": ["--help"],
            "measure, 1 photo": ["measure", "--json", *rig, images[0]],
            f"measure, {len(images)} photos": ["measure", "--json", *rig, *images],
            "score, 1 trial": ["score", *rig, trials[1]],
            "score, 22,500 trials of 300 photos": ["score", *rig, trials[150]],
            "replay, 1 probe": ["replay", *rig, *images[:2]],
            "replay, 100 probes": ["replay", *rig, *images[:101]],
            "demo --headless": ["demo", "--headless"],
        }
        seconds(commands["demo --headless"])  # compiles the kernels
        for title, arguments in commands.items():
            print(f"{title:<36} {seconds(arguments):6.2f} s", flush=True)


def seconds(arguments: list[str | Path]) -> float:
    began = time.perf_counter()
    subprocess.run([HANDGATE, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    main(Path(sys.argv[1]))
