"""The real daemon in a process of its own, timed from outside. It is shown a film."""

import os
import pickle
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from appliance.errors import HandgateError

LIBRARIES = (
    "ai_edge_litert.interpreter",
    "cryptography.hazmat.primitives.ciphers.aead",
    "cv2",
    "numba",
    "numpy",
    "pydantic.main",
    "pydantic.types",
    "typer",
)


class Trial(NamedTuple):
    home: Path
    film: Path
    frame_seconds: float
    visits: int  # with an ID, and as many without if the site is small enough
    idle_seconds: float
    began: float = 0.0


class DoorTimes(NamedTuple):
    ready_seconds: float  # from the program's start until it can take a visit
    everyone_seconds: float  # until it can search for a hand with no ID, too
    with_id_frames: list[float]  # from the hand's coming to rest until the relay, for each visit
    hand_alone_frames: list[float]
    lag_frames: float
    resident_bytes: int  # the peaks of both processes, added
    idle_share: float  # of one core


def time_door(trial: Trial) -> DoorTimes:
    command = [sys.executable, "-P", "-m", "appliance", "bench-door"]
    request = pickle.dumps(trial._replace(began=time.monotonic()))
    scratch = os.environ | {"TMPDIR": str(trial.film)}  # so nothing is left if it is killed
    done = subprocess.run(command, input=request, stdout=subprocess.PIPE, env=scratch, check=False)
    if done.returncode:
        raise HandgateError("the terminal that was being timed failed")
    return DoorTimes(*pickle.loads(done.stdout))


def import_seconds() -> float:
    """Of a Python that does nothing but import the libraries, less the time it takes to end."""
    script = f"import {', '.join(LIBRARIES)}, time; print(time.monotonic())"
    began = time.monotonic()
    return float(subprocess.check_output([sys.executable, "-P", "-c", script])) - began
