"""What keeps the door prompt, as order and counts. `make bench` has the times."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from appliance.errors import HandgateError
from appliance.hardware import vision_worker
from appliance.matching.template import Template
from appliance.simulator.bench import simulated, with_camera
from appliance.simulator.camera import FRAME_SECONDS
from appliance.simulator.film import FilmCamera
from appliance.simulator.stage import RenderedHand
from appliance.speed.site import make_site, owners_film
from appliance.store.galleries import SLICE
from appliance.store.home import open_home
from appliance.terminal.outputs import Output
from appliance.terminal.prompts import Prompt
from tests.acts import uuid_of


@pytest.fixture(scope="module")
def home(reader, rendered, tmp_path_factory):
    folder, owner = tmp_path_factory.mktemp("site"), reader.read(rendered()).millimetres
    make_site(folder, reader.rig, 40 * SLICE, Template.of([owner]))
    return partial(open_home, folder)


def test_vision_that_cannot_keep_up_drops_frames_and_queues_none(home, tmp_path):
    owners_film().save(tmp_path)
    camera = partial(FilmCamera, folder=tmp_path, frame_seconds=1e-6)
    with home() as opened, with_camera(opened, camera) as bench:
        # From a queue, it would take days to come to the frames in which the hand is there.
        assert bench.visit("0", RenderedHand(person=1)).unlocked


def test_the_relay_moves_before_the_display_or_the_template(home):
    with home() as opened, simulated(opened) as bench:
        person, seen = uuid_of(opened, "0"), []
        before = opened.templates.hand_of(person)
        bench.panel.narrate = lambda line: (
            "ON" in line and seen.append((bench.prompt, opened.templates.hand_of(person)))
        )
        bench.visit("0", RenderedHand(person=1))
        np.testing.assert_equal(seen, [(Prompt.PLACE, before)])
        assert not np.array_equal(opened.templates.hand_of(person), before, equal_nan=True)


def test_a_terminal_is_ready_before_it_has_read_everyone(home):
    with home() as opened, simulated(opened) as bench:
        bench.panel.press("#")
        bench.daemon.step()
        assert (bench.prompt, bench.daemon.knows_everyone) == (Prompt.USE_ID, False)
        assert bench.visit("0", RenderedHand(person=1)).unlocked
        bench.run_until(lambda: bench.daemon.knows_everyone)
        assert bench.panel.pulses[Output.RELAY] == 1


def test_the_gallery_is_not_read_while_a_hand_is_awaited_or_a_sight_waits(home, monkeypatch):
    with home() as opened, simulated(opened) as bench:
        catch_up, during = opened.galleries.catch_up, []

        def slow_slice():
            during.append((bench.prompt, bench.daemon.vision.wait(0)))
            time.sleep(3 * FRAME_SECONDS)
            return catch_up()

        monkeypatch.setattr(opened.galleries, "catch_up", slow_slice)
        bench.panel.press("0")
        bench.run_until(lambda: len(during) == 10)
        bench.panel.press("#")
        bench.stage.place(RenderedHand(person=1))
        bench.run_until(lambda: bench.panel.levels[Output.RELAY])
    assert Prompt.PLACE not in {prompt for prompt, _ in during}
    assert sum(was_waiting for _, was_waiting in during) < 3  # one may come just after the look


def test_a_camera_that_hangs_on_opening_is_a_fault(home, monkeypatch, tmp_path):
    monkeypatch.setattr(vision_worker, "OPEN_SECONDS", 0.2)
    os.mkfifo(tmp_path / "previews.npy")  # nobody ever writes it
    camera = partial(FilmCamera, folder=tmp_path, frame_seconds=FRAME_SECONDS)
    with home() as opened:
        with pytest.raises(HandgateError, match="out of order"), with_camera(opened, camera):
            pass
        *_, last = opened.journal.entries()
        assert last.record.details == {"cause": "the camera stopped answering"}


def test_the_vision_process_of_a_command_holds_none_of_the_terminals_files(home):
    with home() as opened:
        command = [sys.executable, "-m", "appliance", "simulate", "--home", opened.folder]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as daemon:
        next(line for line in daemon.stderr if line.startswith("Type"))
        (vision,) = (
            each.parent
            for each in Path("/proc").glob("[0-9]*/status")
            if f"PPid:\t{daemon.pid}\n" in read_if_there(each)
        )
        held = [str(each.readlink()) for each in vision.glob("fd/*")]
        daemon.kill()
        assert "Traceback" not in daemon.stderr.read()  # it ends only when vision has ended too
    assert any(each.startswith("socket:") for each in held)
    assert not any(str(opened.folder) in each for each in held)


def read_if_there(path):
    with suppress(OSError):
        return path.read_text()
    return ""
