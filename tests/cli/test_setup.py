import os
import pty
import tomllib

import pytest


def wiring(pi):
    return tomllib.loads((pi.home / "wiring.toml").read_text())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "give --lock: one of strike, maglock, wiegand, osdp, none"),
        (("--lock", "strike"), "give --relay-on"),
        (("--lock", "bolt"), "--lock must be one of"),
        (("--lock", "none", "--timezone", "Mars"), "not an IANA time zone"),
        (("--lock", "wiegand"), "needs --facility"),
        (("--lock", "wiegand", "--facility", "256"), "at most 255"),
        (("--lock", "wiegand", "--facility", "1", "--switches", "exit"), "are tamper, not 'exit'"),
        (("--lock", "osdp"), "no USB RS-485 adapter"),
        (("--lock", "none", "--keypad", "reader"), "a [reader] with key_bits"),
        (("--desk", "--lock", "strike"), "--desk has no lock"),
    ],
)
def test_set_up_guesses_nothing_about_a_lock_and_makes_nothing_when_it_fails(pi, options, message):
    result = pi.handgate("setup", *options)
    assert (result.returncode, message in result.stderr, pi.home.exists()) == (1, True, False)


def test_it_asks_until_it_understands(pi):
    keyboard, terminal = pty.openpty()
    answers = "europe/paris||fail-safe|Maglock| LOW ||bell|Exit||sh1106||60|Both|"
    os.write(keyboard, answers.replace("|", "\n").encode())
    result = pi.handgate("setup", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert result.stderr.count("The lock (") == 3
    assert "GPIO6, with 10 kΩ from its input to 3.3 V" in result.stderr
    found = wiring(pi)
    assert (found["lock"]["kind"], found["display"]["kind"], found["mains_hz"]) == (
        "maglock",
        "sh1106",
        60,
    )
    assert found["switches"] == {"exit": 7}
    config = (pi.home / "config.toml").read_text()
    assert "Europe/Paris" in config
    assert 'serves = "both"' in config


def test_a_second_run_keeps_the_key_and_what_was_edited_by_hand(pi):
    pi.handgate("setup", "--lock", "strike", "--relay-on", "high")
    path, key = pi.home / "wiring.toml", (pi.home / "master.key").read_bytes()
    path.write_text(path.read_text().replace("pin = 17", "pin = 18").replace("gpiod", "RPi.GPIO"))
    before = wiring(pi)
    assert pi.handgate("setup", "--mains", "60").returncode == 0
    assert (wiring(pi), (pi.home / "master.key").read_bytes()) == (before | {"mains_hz": 60}, key)
    pi.handgate("setup", "--relay-on", "low")
    assert wiring(pi)["lock"]["pin"] == 6


def test_calibration_that_is_broken_off_changes_nothing(pi):
    pi.handgate("setup", "--lock", "none")
    before = (pi.home / "rig.toml").read_bytes()
    result = pi.handgate("calibrate", "--width", 252, "--height", 180, "--thickness", 2)
    assert (result.returncode, (pi.home / "rig.toml").read_bytes()) == (1, before)
    assert result.stderr.endswith("no answer came, so nothing was changed\n")
    assert "--width must be from 247 to 257 mm" in pi.handgate("calibrate", "--width", 25.2).stderr


def test_a_desk_names_its_camera_and_stays_a_desk(pi):
    assert "no USB camera is attached" in pi.handgate("setup", "--desk").stderr
    for index in (0, 1):
        (pi.folder / f"dev/usb-webcam-video-index{index}").touch()
    pi.handgate("setup", "--desk")
    before = wiring(pi)
    assert before["camera"]["device"].endswith("usb-webcam-video-index0")
    pi.handgate("setup", "--mains", "60")
    assert wiring(pi) == before | {"mains_hz": 60}


def test_each_file_that_is_lost_has_a_way_back(pi):
    options = ("setup", "--lock", "none", "--timezone", "UTC")
    pi.handgate(*options)
    assert pi.handgate(*options).returncode == 0
    (pi.home / "config.toml").unlink()
    assert "`handgate setup` writes one" in pi.handgate("events").stderr
    pi.handgate(*options)
    (pi.home / "rig.toml").write_text("lamp_level = 0,54")
    assert "`handgate calibrate` writes a new one" in pi.handgate("doctor").stdout
    (pi.home / "wiring.toml").write_text("")
    assert "delete the file to start afresh" in pi.handgate(*options).stderr


def test_one_button_makes_a_household_and_a_keypad_ends_it(pi):
    for keypad, setting in (("button", "household = true"), ("matrix", "household = false")):
        assert pi.handgate("setup", "--lock", "none", "--keypad", keypad).returncode == 0
        assert setting in (pi.home / "config.toml").read_text()
