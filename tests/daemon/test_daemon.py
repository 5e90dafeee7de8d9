"""The real daemon, vision process and database, on simulated hardware."""

import os
import select
import signal
import socket
import sqlite3
import time
from contextlib import ExitStack, closing
from itertools import count

import numpy as np
import pytest

from appliance.access.records import Outcome
from appliance.daemon import control
from appliance.errors import HandgateError
from appliance.simulator.bench import scratch_home, simulated
from appliance.simulator.camera import DAYLIGHT, LAMP
from appliance.simulator.conditions import Conditions
from appliance.simulator.panel import SimulatedPanel
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import USUAL_GAIN
from appliance.simulator.stage import RenderedHand
from appliance.store.home import DATABASE
from appliance.terminal.outputs import LEDS, Output
from appliance.terminal.prompts import Prompt
from tests.acts import uuid_of
from tests.pi.bench import until

OWNER = RenderedHand(person=3, placement=99)


@pytest.fixture(scope="module")
def enrolled():
    with scratch_home(reference_rig(), unlock_seconds=0.5) as home:
        with simulated(home) as bench:
            assert (
                bench.enrol("42", (RenderedHand(person=3, placement=n) for n in count())).prompt
                is Prompt.ENROLLED
            )
        yield home


@pytest.fixture
def bench(enrolled):
    with simulated(enrolled) as bench:
        yield bench


def last_record(home):
    return list(home.journal.entries())[-1].record


def test_an_accept_is_learnt_from_and_a_reject_is_not(bench):
    def template():
        return bench.home.templates.of(uuid_of(bench.home, "42"))

    before = template()
    assert bench.visit("42", RenderedHand(person=4)).decision == "reject"
    np.testing.assert_equal(vars(template()), vars(before))
    assert bench.visit("42", OWNER).unlocked
    assert 0 < np.nanmedian(np.abs(template().millimetres - before.millimetres)) < 0.05
    assert len(template().placements) == 5


def begin_visit(bench, up_to):
    bench.panel.press("42#")
    bench.stage.place(OWNER)
    bench.run_until(up_to)


def test_after_a_restart_only_the_enrolled_hand_opens_and_no_image_is_kept(bench):
    assert not bench.visit("42", RenderedHand(person=4)).unlocked
    assert not bench.visit("43", OWNER).unlocked
    assert bench.visit("42", OWNER).unlocked
    assert bench.panel.pulses[Output.RELAY] == 1
    assert all(bench.panel.pulses[each] for each in (*LEDS, Output.BUZZER))
    kept = {path.name.partition("-")[0] for path in bench.home.folder.iterdir()}
    assert kept == {"config.toml", "rig.toml", "master.key", "control.sock", DATABASE}


def test_a_shaking_hand_is_asked_to_hold_still(bench):
    answer = bench.visit("42", RenderedHand(person=3, shaking=True))
    assert (answer.decision, answer.detail, answer.unlocked) == ("retry", "Hold still", False)


def test_the_event_is_committed_before_the_relay_moves(bench):
    def accepts():
        with closing(sqlite3.connect(bench.home.folder / DATABASE)) as other:
            return other.execute(
                "SELECT count(*) FROM events WHERE outcome = 'accepted'"
            ).fetchone()[0]

    before, at_relay = accepts(), []
    bench.panel.narrate = lambda line: "ON" in line and at_relay.append(accepts())
    bench.visit("42", OWNER)
    assert at_relay == [before + 1]


def test_a_journal_that_cannot_be_written_keeps_the_door_shut(bench):
    with closing(sqlite3.connect(bench.home.folder / DATABASE)) as other:
        other.execute("BEGIN IMMEDIATE")
        begin_visit(bench, up_to=lambda: bench.prompt is Prompt.FAULT)
    assert bench.panel.pulses[Output.RELAY] == bench.panel.pulses[Output.GREEN] == 0
    bench.run_until(lambda: last_record(bench.home).outcome is Outcome.FAULT)
    record = last_record(bench.home)
    assert record.person == uuid_of(bench.home, "42")
    assert record.details["cause"].startswith("could not record 'accepted'")
    assert bench.visit("42", OWNER).unlocked


@pytest.mark.parametrize(
    ("blow", "cause"),
    [
        (signal.SIGKILL, "the vision process ended"),
        (signal.SIGSTOP, "the camera stopped answering"),
    ],
)
def test_a_dead_or_hung_camera_is_journalled_and_restarted(bench, blow, cause):
    begin_visit(bench, up_to=lambda: bench.prompt is Prompt.PLACE)
    os.kill(bench.daemon.vision.pid, blow)
    bench.run_until(lambda: bench.prompt is Prompt.FAULT)
    record = last_record(bench.home)
    assert (record.outcome, record.details) == (Outcome.FAULT, {"cause": cause})
    assert bench.panel.pulses[Output.RELAY] == 0
    bench.panel.press("42#")
    bench.run_until(lambda: last_record(bench.home) != record)
    assert last_record(bench.home).details == {"cause": "the camera is not ready"}
    bench.run_until(lambda: bench.daemon.vision.ready)
    assert bench.visit("42", OWNER).unlocked


def test_a_camera_that_dies_while_an_id_is_typed_loses_no_digit(bench):
    bench.panel.press("4")
    before = last_record(bench.home)
    os.kill(bench.daemon.vision.pid, signal.SIGKILL)
    bench.run_until(lambda: last_record(bench.home) != before)
    bench.run_until(lambda: bench.daemon.vision.ready)
    assert bench.visit("2", OWNER).unlocked


def test_the_door_locks_again_while_the_camera_hangs(bench):
    begin_visit(bench, up_to=lambda: bench.panel.levels[Output.RELAY])
    os.kill(bench.daemon.vision.pid, signal.SIGSTOP)
    bench.panel.press("1*" * 500 + "42#")  # more requests than a pipe holds
    bench.run_until(lambda: not bench.panel.levels[Output.RELAY])
    assert bench.prompt is Prompt.PLACE


def test_the_door_locks_again_while_the_loop_is_stuck_in_a_write(bench, monkeypatch):
    seen = []

    def stalled_card(*_):
        seen.append(bench.panel.levels[Output.RELAY])
        until(lambda: not bench.panel.levels[Output.RELAY], seconds=20)

    monkeypatch.setattr(bench.home.templates, "adapt", stalled_card)
    assert bench.visit("42", OWNER).unlocked
    assert (seen, bench.panel.pulses[Output.RELAY]) == ([True], 1)


def test_the_door_is_locked_on_starting_and_on_stopping(enrolled):
    panel = SimulatedPanel()
    panel.write(Output.RELAY, True)  # as a crash leaves it
    with simulated(enrolled, panel) as bench:
        assert not panel.levels[Output.RELAY]
        begin_visit(bench, up_to=lambda: panel.levels[Output.RELAY])
    assert not any(panel.levels.values())


def call(bench, message):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as client:
        client.connect(str(bench.home.folder / control.NAME))
        client.send(message)
        bench.run_until(lambda: select.select([client], [], [], 0)[0])
        return client.recv(control.MOST_BYTES)


def test_the_socket_unlocks_only_for_a_fresh_request_and_no_caller_holds_up_the_door(bench):
    def unlock(age):
        request = control.Request(asks="unlock", by="a test", made_at=time.monotonic() - age)
        return call(bench, request.model_dump_json().encode())

    with ExitStack() as stack:
        for _ in range(2 * control.MOST_CALLERS):
            silent = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            silent.connect(str(bench.home.folder / control.NAME))
        assert b"cannot read" in call(bench, b"unlock")
        assert b"too slow" in call(bench, b'{"asks": "unlock"}')
        assert b"cannot read" in call(bench, b'{"asks": "unlock", "made_at": "1"}')
        assert b"cannot read" in call(bench, b'{"asks": "unlock", "made": 1}')
        assert b"at most 64 kB" in call(bench, b"{}".ljust(control.MOST_BYTES) + b"and more")
        assert (b"too slow" in unlock(age=5), bench.panel.pulses[Output.RELAY]) == (True, 0)
        assert b'"unlocked":true' in unlock(age=0)
    assert (last_record(bench.home).outcome, last_record(bench.home).by) == ("unlocked", "a test")
    bench.run_until(lambda: not bench.panel.levels[Output.RELAY])


def test_a_second_daemon_is_refused(bench):
    with pytest.raises(HandgateError, match="already running"), simulated(bench.home):
        pass


def test_the_light_makes_up_for_an_old_lamp_and_goes_off_afterwards(enrolled):
    needed = (USUAL_GAIN - DAYLIGHT) / (LAMP * 0.65)
    with simulated(enrolled, conditions=Conditions(lamp_output=0.65)) as bench:
        bench.panel.press("4")
        settled = time.monotonic() + 3
        bench.run_until(lambda: time.monotonic() > settled)
        assert bench.stage.read().light == pytest.approx(needed, rel=0.12)
        assert bench.visit("2", OWNER).unlocked
        assert bench.stage.read().light == 0
