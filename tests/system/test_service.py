"""`handgate run`, with its real drivers, on a fake Pi whose pins outlive it."""

import json
import os
import pty
import signal
import time
from contextlib import ExitStack, contextmanager

import pytest

from appliance.access import wiegand
from appliance.calibration.procedure import Step
from appliance.daemon import control
from appliance.doctor import system
from appliance.files.toml import toml_text
from appliance.matching.template import Template
from appliance.simulator.builds import LOW
from appliance.simulator.installer import SimulatedInstaller
from appliance.simulator.stage import RenderedHand
from appliance.simulator.units import photograph_on
from appliance.store.home import open_home
from tests.acts import enrol
from tests.pi import osdp_panel
from tests.pi.bench import until

RELAY, GREEN, AMBER, RED = 17, 22, 23, 24
TAMPER, EXIT, CONTACT = 4, 7, 8
CARD = f"{51615453:026b}"
SET_UP = ("setup", "--timezone", "UTC", "--lock", "maglock", "--relay-on", "high")


@pytest.fixture(scope="module")
def owner(low_rig, reader_for):
    hands = (RenderedHand(person=1, placement=number) for number in range(3))
    return Template.of([reader_for(low_rig).read(photograph_on(LOW, x)).millimetres for x in hands])


@pytest.fixture
def unit(pi, low_rig, owner):
    assert pi.handgate(*SET_UP).returncode == 0
    (pi.home / "rig.toml").write_text(toml_text(low_rig))
    pi.stage.change(build=LOW)
    with open_home(pi.home) as home:
        enrol(home, "7", owner)
    return pi


@contextmanager
def ready(unit):
    with unit.service() as service:
        service.await_status("ready")
        yield service


def events(unit):
    return [json.loads(line) for line in unit.handgate("events").stdout.splitlines()]


def open_the_door(unit):
    unit.type("7#")
    unit.stage.place(RenderedHand(person=1, placement=9))
    until(lambda: unit.header.level(RELAY))
    unit.stage.lift()


def doctor(unit):
    lines = map(json.loads, unit.handgate("doctor", "--json").stdout.splitlines())
    return {each["check"]: each["detail"] for each in lines if each["result"] == "failed"}


def calibrate(pi):
    with pi.start("calibrate", "--width", 252) as command:
        print("18\n180,0 mm\n3", file=command.stdin, flush=True)
        for step in Step:
            next(line for line in command.stderr if step.value in line)
            SimulatedInstaller(pi.stage).arrange(step)
            print(file=command.stdin, flush=True)
        assert command.wait() == 0, command.stderr.read()
    pi.stage.change(target=None)


@contextmanager
def taking_no_hand(unit, cause):
    with unit.service() as service:
        service.await_status(cause)
        until(lambda: control.ask(unit.home).camera_is_ready)
        unit.type("7#")
        unit.stage.place(RenderedHand(person=1, placement=9))
        until(
            lambda: (
                events(unit)[-1].get("cause") == "the unit awaits calibration"
                and events(unit)[-1]["outcome"] == "fault"
            )
        )
        unit.stage.lift()
        assert (unit.header.history(RELAY), unit.stage.lamp_level()) == ([], 0)
        yield service


def test_an_uncalibrated_unit_takes_no_hand_until_it_is_calibrated_as_it_runs(pi, owner):
    pi.stage.change(build=LOW)
    pi.handgate(*SET_UP)
    with open_home(pi.home) as home:
        enrol(home, "7", owner)
    with taking_no_hand(pi, "this unit has not been calibrated") as service:
        calibrate(pi)
        service.await_status("ready")
        open_the_door(pi)
    assert {"calibration began", "calibrated", "accepted"} <= {x["outcome"] for x in events(pi)}


def test_an_afternoon_from_set_up_to_an_open_door_with_no_display(pi):
    pi.stage.change(build=LOW)
    assert "COM and NC" in pi.handgate(*SET_UP).stderr
    calibrate(pi)
    assert (pi.stage.lamp_level(), doctor(pi)) == (0, {})
    with ready(pi) as service:
        pi.press_enrol()
        pi.type("7#1" + "2468#" * 2)  # the ID, consent, and a PIN
        for number in range(5):
            until(lambda: pi.header.level(AMBER))
            beeps = len(pi.header.history(25))
            pi.stage.place(RenderedHand(person=1, placement=number))
            until(lambda: len(pi.header.history(25)) > beeps)  # noqa: B023
            pi.stage.lift()
            time.sleep(1.2)
        assert pi.header.history(RELAY) == []
        open_the_door(pi)
        service.process.terminate()
        log = service.process.communicate()[1]
    assert (pi.header.history(RELAY), pi.stage.lamp_level(), log) == ([True, False], 0, "")
    assert [each["outcome"] for each in events(pi)] == [
        "calibrated",
        "settings changed",
        "consented",
        "added",
        "enrolled",
        "accepted",
    ]


def test_a_killed_terminal_leaves_the_relay_on_and_both_ways_back_switch_it_off(unit):
    for mend in ("lock", "run"):
        with ready(unit) as service:
            open_the_door(unit)
            service.process.kill()
        assert unit.header.level(RELAY)
        if mend == "lock":  # even though the wiring has since been spoilt
            wiring = (unit.home / "wiring.toml").read_text()
            (unit.home / "wiring.toml").write_text("pin = ")
            assert (
                unit.handgate(
                    "lock", env={"RUNTIME_DIRECTORY": str(unit.folder / "run")}
                ).returncode
                == 0
            )
            (unit.home / "wiring.toml").write_text(wiring)
        else:  # even though it cannot start
            (unit.home / "handgate.db").write_bytes(b"corrupt" * 1000)
            # What the log holds depends on when the kill landed, and would change SQLite's words.
            (unit.home / "handgate.db-wal").unlink()
            with unit.service() as service:
                service.await_status("handgate.db: file is not a database")
                service.process.terminate()
                service.process.wait()
        assert not any(map(unit.header.level, (RELAY, GREEN, AMBER, RED)))
    assert unit.header.history(RELAY) == [True, False] * 2


def test_with_a_damaged_key_it_lets_people_out_and_starts_once_that_is_mended(unit):
    rewire(unit, "--switches", "exit")
    key = (unit.home / "master.key").read_bytes()
    (unit.home / "master.key").write_bytes(key[::-1])
    with unit.service() as service:
        service.await_status("master.key is damaged")
        until(lambda: unit.header.history(RED))
        unit.header.ground(EXIT, True)
        until(lambda: unit.header.level(RELAY))
        (unit.home / "master.key").write_bytes(key)
        service.await_status("ready")
        assert unit.header.history(RELAY) == [True, False]
        open_the_door(unit)


def test_with_a_damaged_rig_it_takes_no_hand_and_hours_can_still_be_read(unit, low_rig):
    (unit.home / "rig.toml").write_text("pegs = [")
    with taking_no_hand(unit, "rig.toml is not valid") as service:
        assert unit.handgate("timesheet").returncode == 0
        (unit.home / "rig.toml").write_text(toml_text(low_rig))
        service.await_status("ready")
        open_the_door(unit)


def test_the_watchdog_is_fed_only_while_the_door_loop_turns(unit):
    with ready(unit) as service:
        fed = service.heard().count("WATCHDOG=1")
        until(lambda: service.heard().count("WATCHDOG=1") > fed)
        # Its next write blocks in the loop's own thread; the keypad's thread lives on.
        duty = unit.folder / "pwm/pwmchip2/pwm0/duty_cycle"
        until(lambda: control.ask(unit.home).verdicts)
        time.sleep(1)  # for the camera's last frame, which would read the pipe and free the write
        os.mkfifo(duty.with_name("fifo"))
        duty.with_name("fifo").replace(duty)
        unit.type("7")
        fed = service.heard().count("WATCHDOG=1")
        time.sleep(3)
        assert service.heard().count("WATCHDOG=1") == fed
        assert service.process.poll() is None


def test_a_camera_that_is_pulled_out_is_reported_once_and_works_when_put_back(unit):
    with ready(unit) as service:
        (unit.folder / "unplugged").touch()
        unit.type("7#")
        service.await_status("no Pi camera is attached")
        assert "check its cable" in doctor(unit)["camera"]
        (unit.folder / "unplugged").unlink()
        until(lambda: "camera" not in doctor(unit))
        open_the_door(unit)
    causes = [each["cause"] for each in events(unit) if each["outcome"] == "fault"]
    assert [each.split(": ")[1] for each in causes] == [
        "the camera sends no frames",
        "no Pi camera is attached",
    ]
    assert unit.header.history(RELAY) == [True]


def test_an_idle_terminal_writes_nothing_even_as_it_checks_itself(unit):
    def written():
        return {path.name: path.stat().st_mtime_ns for path in unit.home.iterdir()}

    with ready(unit):
        before = written()
        verdicts = control.ask(unit.home, control.Request(asks="self-check")).verdicts
        until(
            lambda: control.ask(unit.home, control.Request(asks="self-check")).verdicts > verdicts
        )
        time.sleep(1.5)
        assert written() == before


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        ({"turn_degrees": (3.0, -2.0, 1.0)}, "board", "the camera has moved: uncover"),
        ({"dirt": ((-70, -10, 4),)}, "board", "the board is dirty: clear it"),
        ({"lamp_output": 0.0}, "light", "the lamp is failing: check its supply"),
        ({"daylight": 30}, "light", "too much light falls on the board: shade it"),
    ],
)
def test_the_doctor_names_what_ails_a_stopped_unit(unit, fault, check, words):
    unit.stage.change(build=LOW.but(**fault))
    failed = doctor(unit)
    assert ([*failed], failed[check][: len(words)]) == ([check], words)
    assert (unit.header.history(RELAY), unit.stage.lamp_level()) == ([], 0)


def test_the_doctor_names_faults_of_the_system(unit):
    (unit.home / "master.key").write_bytes(bytes(32))
    (unit.home / "handgate.db").chmod(0o644)
    unit.header.ground(27, True)
    (unit.folder / "unplugged").touch()
    failed = doctor(unit)
    assert [*failed] == ["permissions", "store", "pins", "camera"]
    assert failed["permissions"].endswith(f"sudo chmod 600 {unit.home / 'handgate.db'}")
    assert "shorted to ground: enrol button" in failed["pins"]


@pytest.mark.parametrize(("own", "result"), [("N", "ok"), ("Y", "failed")])
def test_the_doctor_wants_a_kernel_that_drops_a_dead_processs_pins(unit, monkeypatch, own, result):
    for driver, setting in (("rp1", own), ("bcm2835", "Y")):
        (unit.folder / f"pinctrl_{driver}/parameters").mkdir(parents=True)
        (unit.folder / f"pinctrl_{driver}/parameters/persist_gpio_outputs").write_text(
            f"{setting}\n"
        )
    monkeypatch.setattr(system, "MODULES", unit.folder)
    assert {x.check: x.result for x in system.findings(unit.home)}["wiring"] == result


def test_a_camera_whose_size_was_changed_needs_calibrating(unit):
    wiring = unit.home / "wiring.toml"
    wiring.write_text(wiring.read_text().replace("2304", "1536"))
    with unit.service() as service:
        service.await_status("put it back, or run `handgate calibrate`")
        assert "the unit awaits calibration" in control.ask(unit.home).ailments


def test_a_lock_needs_a_mirror_unless_the_installer_says_not(unit, low_rig):
    (unit.home / "rig.toml").write_text(toml_text(low_rig.model_copy(update={"mirror": None})))
    with taking_no_hand(unit, "a cut-out of a hand can open the door"):
        assert "a cut-out" in doctor(unit)["calibration"]
    wiring = unit.home / "wiring.toml"
    wiring.write_text(wiring.read_text().replace("without_mirror = false", "without_mirror = true"))
    with ready(unit):
        open_the_door(unit)


def heed_ctrl_c():
    """A shell makes its background jobs, and so these tests, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_at_a_desk_the_keyboard_is_the_keypad_and_no_pin_is_touched(pi, low_rig):
    assert pi.handgate("setup", "--desk", "--camera", "pi").returncode == 0
    (pi.home / "rig.toml").write_text(toml_text(low_rig.model_copy(update={"empty_board": None})))
    assert "needs a terminal" in pi.handgate("run").stderr
    keyboard, terminal = pty.openpty()
    with (
        pi.start("run", stdin=terminal, stderr=terminal, preexec_fn=heed_ctrl_c) as run,
        os.fdopen(keyboard, "r") as screen,
    ):
        next(line for line in screen if "Enter your ID" in line)
        os.write(keyboard, b"e42")
        next(line for line in screen if line.strip() == "Whose ID? Then #: 42")
        run.send_signal(signal.SIGINT)
        run.wait(60)
    os.close(terminal)
    with pi.header.state() as state:
        assert state["history"] == []


def rewire(unit, *options):
    done = unit.handgate("setup", *options)
    assert done.returncode == 0, done.stderr


def test_a_card_the_exit_button_and_the_case_on_their_own_pins(unit):
    rewire(unit, "--switches", "exit, contact, tamper", "--reader", "8-bit")
    assert unit.handgate("people", "set", "7", "--card", "137:52078").returncode == 0
    for pin in (CONTACT, TAMPER):
        unit.header.ground(pin, True)

    def door():
        return json.loads(unit.handgate("door", "status").stdout)

    with ready(unit) as service, unit.start("wiegand", "monitor") as monitor:
        next(monitor.stderr)
        unit.header.wiegand(CARD[:20], CARD, "11100001")
        cut, read, key = (json.loads(next(monitor.stdout)) for _ in range(3))
        monitor.terminate()
        assert ("20 bits" in cut["dropped"], read["give_as"]) == (True, "137:52078")
        assert key == {"format": 8, "bits": None}
        unit.stage.place(RenderedHand(person=1, placement=9))
        until(lambda: unit.header.level(RELAY))
        unit.header.ground(CONTACT, False)
        until(lambda: door()["is_open"])
        unit.header.ground(CONTACT, True)
        unit.header.ground(TAMPER, False)
        service.await_status("the case has been opened")
        unit.header.ground(EXIT, True)
        until(lambda: unit.header.level(RELAY))
        assert door()["alarms"] == ["tamper"]
    outcomes = [each["outcome"] for each in events(unit)]
    assert outcomes[outcomes.index("accepted") :] == ["accepted", "tamper", "exit request"]
    assert unit.header.history(RELAY) == [True, False, True]


def test_over_osdp_the_panel_gets_only_the_owners_card_and_no_relay_moves(unit):
    with ExitStack() as stack:
        line = osdp_panel.Line(unit.folder / "serial/adapter")
        stack.callback(line.unplug)
        rewire(unit, "--lock", "osdp", "--facility", "137")
        wiring = unit.home / "wiring.toml"
        text = wiring.read_text().replace("address = 0", f"address = {osdp_panel.ADDRESS}")
        wiring.write_text(text.replace("9600", str(osdp_panel.BAUD)))
        key = bytes.fromhex(unit.handgate("osdp", "key").stdout)
        with unit.service() as service:
            service.await_status("the access panel does not answer")
            with osdp_panel.polling(line, key) as panel:
                service.await_status("ready")
                for person, answer in ((2, RED), (1, GREEN)):
                    unit.type("7#")
                    until(lambda: unit.header.level(AMBER))
                    unit.stage.place(RenderedHand(person=person, placement=9))
                    until(lambda: unit.header.level(answer))  # noqa: B023
                    unit.stage.lift()
                until(lambda: panel.cards)
                assert "the panel works" in unit.handgate("door", "unlock").stderr
    assert ([wiegand.decode(x).names[0] for x in panel.cards], unit.header.history(RELAY)) == (
        ["137:7"],
        [],
    )
