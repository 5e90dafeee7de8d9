"""The lamp, the USB keypad and the OLED. `make test-vm` runs each against a real kernel too."""

import os
import pty
import shutil
from itertools import product
from pathlib import Path
from threading import Event, Timer

import numpy as np
import pytest
import smbus2

from appliance.errors import HandgateError
from appliance.hardware.drivers import console, oled, usb_keypad
from appliance.hardware.drivers.pwm_lamp import PwmLamp
from appliance.hardware.wiring import Oled
from appliance.terminal.prompts import ADVICE, Prompt
from tests.conftest import absent
from tests.pi.bench import in_a_thread, until
from tests.pi.unit import LAMP


def test_the_lamp_is_on_the_headers_pwm_and_too_fast_to_band(pi):
    PwmLamp().set_level(0.25)
    assert pi.stage.lamp_level() == 0.25
    assert int((pi.folder / LAMP / "period").read_text()) <= 1e9 / 20_000
    assert (pi.folder / "pwm/pwmchip0/pwm0/period").read_text() == "0"  # the fan's


def test_the_lamp_starts_dark_within_the_kernels_rules_once_udev_lets_it(pi, monkeypatch):
    channel, write, refusals = pi.folder / LAMP, Path.write_text, iter(range(3))
    for name, left in {"period": "1000000", "duty_cycle": "900000", "enable": "1"}.items():
        (channel / name).write_text(left)

    def sysfs(path, text):
        if next(refusals, None) is not None:
            raise PermissionError
        write(path, text)
        assert pi.stage.lamp_level() <= 1, "the duty is longer than the period"

    monkeypatch.setattr(Path, "write_text", sysfs)
    PwmLamp()
    assert pi.stage.lamp_level() == 0


def test_a_lamp_with_no_overlay_says_what_to_add(pi):
    shutil.rmtree(pi.folder / "pwm/pwmchip2")
    with pytest.raises(HandgateError, match="dtoverlay=pwm"):
        PwmLamp()


def test_a_usb_keypad_is_grabbed_ignores_repeats_and_may_come_late(tmp_path, monkeypatch):
    grabs, pressed, keys = [], [], usb_keypad.UsbKeys(str(tmp_path / "event0"))
    monkeypatch.setattr(usb_keypad, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(usb_keypad.fcntl, "ioctl", lambda _, *request: grabs.append(request))
    with in_a_thread(lambda stop: keys.watch(pressed.append, stop)):
        until(lambda: keys.fault)
        os.mkfifo(tmp_path / "event0")
        events = [(4, 4, 1), (1, 75, 1), (1, 75, 2), (1, 75, 0), (1, 69, 1), (1, 3, 1), (1, 96, 1)]
        with (tmp_path / "event0").open("wb", buffering=0) as device:
            device.write(b"".join(usb_keypad.EVENT.pack(0, 0, *each) for each in events))
            until(lambda: len(pressed) == 3)
            assert not keys.is_stuck
            monkeypatch.setattr(usb_keypad, "STUCK_SECONDS", 0)
            assert keys.is_stuck
            device.write(b"".join(usb_keypad.EVENT.pack(0, 0, 1, x, 0) for x in (3, 96)))
            until(lambda: not keys.is_stuck)
            (tmp_path / "event0").unlink()
            assert keys.fault is None
    assert ("".join(each.key for each in pressed), grabs) == ("42#", [(usb_keypad.GRAB, 1)])


def test_everything_that_the_terminal_says_fits_the_display():
    details = ("", "1" * 14, *ADVICE.values(), "A placement differed: once more")
    headlines = (Prompt.NOT_ENROLLED, Prompt.NEEDS_CARE, Prompt.GAVE_UP)
    for prompt, detail in (*product(headlines, details), *product(Prompt, details[:2])):
        near, far = (np.array(oled.picture(prompt.value, detail, each)) for each in (0, 15))
        assert near.sum() == far.sum() > 0, (prompt, detail)  # moving it cuts nothing off
        assert near[-1].sum() + near[:, -1].sum() == 0


@pytest.mark.parametrize("name", ["Maximilian Featherstoneh", "José Núñez de la Peña", "山田 太郎"])
def test_the_fullest_answer_to_a_punch_fits_the_display(name):
    detail = f"{name}\nDay 10:45, week 42:15\nA punch is missing\nDoor: not at this time"
    near, far = (np.array(oled.picture(Prompt.PUNCHED_IN.value, detail, x)) for x in (0, 15))
    assert near.sum() == far.sum()


def test_a_name_in_any_script_is_drawn_in_its_own_letters():
    if not oled.UNIFONT.exists():
        absent("install fonts-unifont")
    names = ("山田", "田中", "Иван", "Пётр", "José", "Josè")  # a missing letter is always one box
    assert len({oled.picture("In", name).tobytes() for name in names}) == len(names)


@pytest.mark.parametrize("kind", ["ssd1306", "sh1106"])
def test_an_oled_that_is_unplugged_is_reported_and_drawn_again_afterwards(kind, monkeypatch):
    class Bus:
        is_plugged, sent, codes = False, 0, ()

        def __init__(self, port):
            pass

        def write_i2c_block_data(self, address, register, codes):
            Bus.codes += (*codes,)
            if not Bus.is_plugged:
                raise OSError(121, "Remote I/O error")

        def i2c_rdwr(self, message):
            Bus.sent += len(message)

        def close(self):
            pass

    monkeypatch.setattr(smbus2, "SMBus", Bus)
    monkeypatch.setattr(oled, "RETRY_SECONDS", 0.01)
    display = oled.OledDisplay(Oled(kind=kind))
    with in_a_thread(display.keep_drawn, display.wake):
        until(lambda: display.fault)
        assert "0x3C" in display.fault
        Bus.is_plugged = True
        until(lambda: display.fault is None)
        before, Bus.codes = Bus.sent, ()
        display.show("Welcome", "")
        until(lambda: Bus.sent >= before + 128 * 64 / 8)
        assert (0xAF in Bus.codes, 0xAE in Bus.codes) == (True, False)  # switched on, with no blink


def test_a_console_keypad_gives_up_when_its_terminal_closes(monkeypatch):
    keyboard, terminal = pty.openpty()
    os.close(keyboard)
    Timer(1, (stop := Event()).set).start()
    with os.fdopen(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        with pytest.raises(HandgateError, match="has closed"):
            console.watch(print, stop)
