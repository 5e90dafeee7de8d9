"""Runs a peer in its own environment, and holds Handgate's time against it."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

ENVIRONMENTS = Path(__file__).parent.parent / "build"
ROUNDS = 3


def ask_peer(name: str, job: object) -> Any:
    """It inherits this process's one core."""
    script = Path(__file__).parent / "peers" / f"run_{name}.py"
    command = [ENVIRONMENTS / name / "bin" / "python", "-W", "ignore", script]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{name} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def race(
    title: str, target: float, peer: Callable[[], list[float]], ours: Callable[[], list[float]]
) -> bool:
    """Whether the target is met. They take turns, and each keeps its best round's median."""
    rounds = [(median(peer()), median(ours())) for _ in range(ROUNDS)]
    theirs, own = map(min, zip(*rounds, strict=True))
    is_met = theirs / own >= target
    print(
        f"{title}: peer {1e3 * theirs:.2f} ms, Handgate {1e3 * own:.2f} ms,"
        f" {theirs / own:.1f} times as fast; target {target}{'' if is_met else ': MISSED'}",
        flush=True,
    )
    return is_met
