"""The relay, button and matrix keypad, through each pin driver."""

import sys
import time
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from appliance.access.alarms import Switch
from appliance.errors import HandgateError
from appliance.hardware import inbox
from appliance.hardware.assembly import assembled, claimed_pins
from appliance.hardware.clock import SystemClock
from appliance.hardware.drivers.contacts import STEADY_SCANS, Debouncer
from appliance.hardware.drivers.switches import Switches
from appliance.hardware.wiring import RELAY_PINS, Lock, Wiring
from appliance.terminal.messages import EnrolButton, Key, Sensed
from appliance.terminal.outputs import Output
from tests.pi.bench import until

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
drivers = pytest.mark.parametrize("driver", ["gpiod", "RPi.GPIO"])


def wiring(driver="gpiod", relay_on="high", **more):
    lock = {"kind": "strike", "relay_on": relay_on, "pin": RELAY_PINS[relay_on]}
    parts = {"lock": lock, "pins": {"driver": driver}, "keypad": {"kind": "matrix"}}
    return Wiring.model_validate(parts | more)


@drivers
@pytest.mark.parametrize("relay_on", ["high", "low"])
def test_from_power_on_the_relay_moves_only_when_it_is_told_to(pi, driver, relay_on):
    pin, on = RELAY_PINS[relay_on], relay_on == "high"
    with claimed_pins(wiring(driver, relay_on)) as pins:
        assert (pi.header.level(pin), pi.header.history(pin)) == (not on, [])
        pins.write(Output.RELAY, True)
    assert pi.header.history(pin) == [on, not on]


@pytest.mark.parametrize(("relay_on", "pin"), [("low", 17), ("high", 6), ("high", 14), ("low", 2)])
def test_a_relay_that_would_be_on_during_boot_is_refused(relay_on, pin):
    with pytest.raises(ValidationError, match="would unlock the door during boot"):
        Lock(kind="maglock", relay_on=relay_on, pin=pin)


@pytest.mark.parametrize(
    ("change", "clash"),
    [
        ({"pins": {"red": 17}}, "GPIO17 is given to both relay and red"),
        ({"pins": {"buzzer": 12}, "lamp": True}, "GPIO12 is given to both buzzer and the lamp"),
        ({"pins": {"green": 3}, "display": {"kind": "sh1106"}}, "both green and the display"),
        ({"pins": {"enrol_button": 5}}, "both enrol_button and the keypad"),
    ],
)
def test_a_pin_has_one_use(change, clash):
    with pytest.raises(ValidationError, match=clash):
        wiring(**change)


def test_the_header_is_found_by_its_label_whatever_its_number(pi):
    pi.header.power_on("something-else")
    with pytest.raises(HandgateError, match="no GPIO chip is labelled"), claimed_pins(wiring()):
        pass
    for label in ("pinctrl-rp1", "pinctrl-bcm2711"):
        pi.header.power_on(label)
        with claimed_pins(wiring()) as pins:
            pins.write(Output.GREEN, True)
            assert pi.header.level(22)


def test_a_pin_that_is_in_use_is_named(pi):
    pi.header.set(17, owner=1)
    with pytest.raises(HandgateError, match="GPIO17 is in use by"), claimed_pins(wiring()):
        pass


def test_rpi_gpio_is_imported_in_a_folder_that_it_can_write(pi, monkeypatch):
    class Lgpio(type(sys.modules["lgpio"])):
        @property
        def SET_PULL_NONE(self):  # noqa: N802 (the first thing that rpi-lgpio asks of it)
            if not folders:
                folders.append(Path.cwd())
            return 0x80

    folders = []
    monkeypatch.setitem(sys.modules, "lgpio", Lgpio(pi.header))
    monkeypatch.chdir("/proc")
    with claimed_pins(wiring("RPi.GPIO")):
        assert "handgate-lgpio-" in str(folders[0])
        assert Path.cwd() == Path("/proc")


@drivers
def test_every_key_and_the_button_arrive_once_and_in_order(pi, driver):
    with (
        claimed_pins(wiring(driver)) as pins,
        assembled(pins, SystemClock(), Path()) as hardware,
    ):
        time.sleep(0.1)
        pi.press_enrol()
        pi.type("1590#" if driver == "gpiod" else "23467*8")
        keys = "".join(getattr(each, "key", "e") for each in hardware.inputs.take())
    assert keys == ("e1590#" if driver == "gpiod" else "e23467*8")


@drivers
def test_keys_held_together_short_nothing_and_make_no_ghost(pi, driver):
    with claimed_pins(wiring(driver)) as pins:
        switches, reported, stop = Switches(pins.lines, pins.wiring), [], Event()
        scans = iter(range(3 * STEADY_SCANS))

        def closed():
            if next(scans, None) is None:
                stop.set()
            seen = Switches.closed(switches)
            for row, column in ((5, 16), (5, 20), (13, 16)):
                pi.header.join(row, column, True)
            return seen

        switches.closed = closed
        switches.watch(reported.append, stop)
        assert closed() == set(map(Key, "1245"))
    assert reported == []


def test_a_button_that_is_stuck_at_start_is_no_press(pi):
    pi.header.ground(27, True)
    with (
        claimed_pins(wiring()) as pins,
        assembled(pins, SystemClock(), Path()) as hardware,
    ):
        time.sleep(0.2)
        pi.type("7")
        assert hardware.inputs.take() == [Key("7")]


def test_a_driver_whose_thread_dies_stops_the_door_loop(pi):
    with (
        claimed_pins(wiring()) as pins,
        assembled(pins, SystemClock(), Path()) as hardware,
    ):
        pins.lines.read = lambda _: 1 / 0
        with pytest.raises(ZeroDivisionError):
            until(hardware.inputs.take, 10)


def presses(readings):
    debouncer = Debouncer(set())
    return sum(bool(debouncer.changes({EnrolButton()} if x else set()) and x) for x in readings)


bursts = st.lists(st.integers(1, STEADY_SCANS - 1), max_size=20)


@given(bursts, bursts)
def test_spikes_are_no_press_and_a_press_that_bounces_is_one(closing, opening):
    def noise(lengths, level):
        return [each for length in lengths for each in [level] * length + [not level]]

    assert presses(noise(closing, True)) == 0
    held, let_go = [True] * STEADY_SCANS, [False] * STEADY_SCANS
    assert presses(noise(closing, True) + held + noise(opening, False) + let_go + held) == 2


def test_an_exit_press_that_waited_through_a_stall_asks_for_nothing(monkeypatch):
    with closing(inbox.Inbox()) as waiting:
        for seconds in (60, -1):
            monkeypatch.setattr(inbox, "FRESH_SECONDS", seconds)
            waiting.add(Sensed(Switch.EXIT, True))
            assert waiting.take() == [Sensed(Switch.EXIT, True, is_as_found=seconds < 0)]
