"""Runs a terminal, shows it a film at each visit, and watches its relay and its processes."""

import os
import pickle
import random
import sys
import time
from functools import partial
from pathlib import Path

from appliance.daemon.loop import IDLE_SECONDS
from appliance.errors import HandgateError
from appliance.hardware.vision_launch import Launch
from appliance.simulator.bench import Bench, with_camera
from appliance.simulator.film import ARRIVAL_FRAMES, FilmCamera
from appliance.simulator.stage import RenderedHand
from appliance.speed.door import DoorTimes, Trial
from appliance.store.home import open_home
from appliance.terminal.messages import ENTER
from appliance.terminal.outputs import Output
from appliance.terminal.prompts import Prompt

OWNERS_ID = "0"
EMPTY_FRAMES = 3  # before the hand comes


def answer_trial(launched: Launch) -> None:
    """The far end of `door.time_door`."""
    pickle.dump(_time_visits(pickle.load(sys.stdin.buffer), launched), sys.stdout.buffer)


def _time_visits(trial: Trial, launched: Launch) -> DoorTimes:
    folder, film, frame_seconds, visits, idle_seconds, began = trial
    camera = partial(FilmCamera, folder=film, frame_seconds=frame_seconds)
    with open_home(folder) as home, with_camera(home, camera, launched=launched) as bench:
        ready = time.monotonic() - began
        bench.run_until(lambda: bench.daemon.knows_everyone)
        everyone = time.monotonic() - began
        is_searched = home.galleries.whole().count <= home.settings.visit.most_searched
        with_id, alone = (
            [frames_to_relay(bench, typed, frame_seconds) for _ in range(count)]
            for typed, count in ((OWNERS_ID, visits), ("", visits * is_searched))
        )
        bench.run_until(lambda: bench.prompt is Prompt.READY)
        processes = (os.getpid(), bench.daemon.vision.pid)
        used = sum(map(_processor_seconds, processes))
        rested = time.monotonic()
        while time.monotonic() < rested + idle_seconds:
            bench.daemon.step(min(IDLE_SECONDS, idle_seconds))
        idle = (sum(map(_processor_seconds, processes)) - used) / (time.monotonic() - rested)
        lag = bench.daemon.vision.worst_lag / frame_seconds
        peak = sum(map(_peak_bytes, processes))
        return DoorTimes(ready, everyone, with_id, alone, lag, peak, idle)


def frames_to_relay(bench: Bench, typed_id: str, frame_seconds: float) -> float:
    bench.panel.press(typed_id + ENTER)
    _run_for(bench, EMPTY_FRAMES * frame_seconds)
    time.sleep(random.random() * frame_seconds)  # a hand does not keep time with the camera
    bench.stage.place(RenderedHand(person=0))
    at_rest = bench.stage.read().since + ARRIVAL_FRAMES * frame_seconds
    bench.run_until(lambda: bench.prompt is not Prompt.PLACE)
    if not bench.panel.levels[Output.RELAY]:
        raise HandgateError(f"the enrolled hand was not let in: {bench.prompt.value}")
    frames = (bench.panel.on_at[Output.RELAY] - at_rest) / frame_seconds
    bench.stage.lift()
    bench.run_until(lambda: not bench.panel.levels[Output.RELAY])
    return frames


def _run_for(bench: Bench, seconds: float) -> None:
    end = time.monotonic() + seconds
    bench.run_until(lambda: time.monotonic() > end)


def _processor_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def _peak_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
