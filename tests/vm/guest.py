"""Runs as root in the guest, in order: an installer's afternoon, and then the years after it."""

import fcntl
import json
import os
import shutil
import signal
import struct
import subprocess
import threading
import time
from pathlib import Path
from urllib.request import HTTPCookieProcessor, Request, build_opener

import pytest

HOME, BOOT = Path("/var/lib/handgate"), Path("/boot/firmware")
RELAY, GREEN, AMBER, RED, BUTTON, EXIT, D0, D1 = 17, 22, 23, 24, 27, 7, 18, 9
EMPTY, OWNER, STRANGER = range(3)
KEYS = {"1": 79, "4": 75, "2": 80, "#": 96, "*": 55}
CARD = f"{51615453:026b}"  # 137:52078
PASSPHRASE = "--passphrase-file /root/passphrase"


def sh(command, status=0):
    done = subprocess.run(
        command, shell=True, text=True, stdin=subprocess.DEVNULL, capture_output=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, sh("journalctl -u handgate -n 60")
        time.sleep(0.05)


def unit(name):
    return sh(f"systemctl show handgate --value -p {name}").strip()


def events():
    return [json.loads(line) for line in sh("handgate events").splitlines()]


def show(scene):
    Path("/run/scene.new").write_text(str(scene))
    Path("/run/scene.new").replace("/run/scene")


def await_ready():
    until(lambda: unit("StatusText") == "ready" and unit("SubState") == "running", 300)


def lamp(name):
    return int(next(Path("/sys/devices/platform/1f00098000.pwm").rglob(name)).read_text())


class Board:
    """A Pi's header, with a decoy chip before it; and a USB keypad."""

    def __init__(self):
        sh("modprobe -a gpio-sim board-sim uinput")
        for name, label in (("decoy", "raspberrypi-exp-gpio"), ("header", "pinctrl-rp1")):
            chip = Path("/sys/kernel/config/gpio-sim", name)
            (chip / "bank").mkdir(parents=True)
            (chip / "bank/label").write_text(label)
            (chip / "bank/num_lines").write_text("54")
            (chip / "live").write_text("1")
        device, bank = ((chip / x).read_text().strip() for x in ("dev_name", "bank/chip_name"))
        self.lines = Path("/sys/devices/platform", device, bank)
        self.unlocks = 0
        self.plug_in()
        threading.Thread(target=self._count_unlocks, daemon=True).start()

    def plug_in(self):
        self.keypad = Path("/dev/uinput").open("wb", buffering=0)  # noqa: SIM115
        fcntl.ioctl(self.keypad, 0x40045564, 1)  # UI_SET_EVBIT, keys
        for code in KEYS.values():
            fcntl.ioctl(self.keypad, 0x40045565, code)  # UI_SET_KEYBIT
        fcntl.ioctl(self.keypad, 0x405C5503, struct.pack("4H80sI", 3, 1, 1, 1, b"keypad", 0))
        fcntl.ioctl(self.keypad, 0x5501)  # UI_DEV_CREATE
        sh("udevadm settle")

    def is_on(self, pin):
        return (self.lines / f"sim_gpio{pin}/value").read_text().strip() == "1"

    def press(self, pin, seconds=0.5):
        for pull in ("pull-down", "pull-up"):
            (self.lines / f"sim_gpio{pin}/pull").write_text(pull)
            time.sleep(seconds)

    def show_card(self):
        """Whether it was read: under emulation, a frame may be held up in the middle."""
        for bit in CARD:
            self.press((D0, D1)[int(bit)], 0.0005)
        time.sleep(3)
        return self.is_on(AMBER)

    def type(self, keys):
        for key in keys:
            for event in ((1, KEYS[key], 1), (0, 0, 0), (1, KEYS[key], 0), (0, 0, 0)):
                self.keypad.write(struct.pack("llHHi", 0, 0, *event))
            time.sleep(0.2)

    def visit(self, hand, answer):
        self.type("42#")
        until(lambda: self.is_on(AMBER))
        assert lamp("duty_cycle") > 0
        show(hand)
        until(lambda: self.is_on(answer))
        show(EMPTY)

    def _count_unlocks(self):
        was_on = False
        while True:
            is_on = self.is_on(RELAY)
            self.unlocks, was_on = self.unlocks + (is_on and not was_on), is_on
            time.sleep(0.02)


@pytest.fixture(scope="module")
def board():
    show(EMPTY)
    Path("/etc/udev/rules.d/99-guest.rules").write_text(
        'SUBSYSTEM=="dma_heap", KERNEL=="system", SYMLINK+="dma_heap/vidbuf_cached"\n'
        'KERNEL=="event*", ATTRS{name}=="keypad", SYMLINK+="input/by-id/usb-keypad-event-kbd"\n'
    )
    sh("udevadm control --reload; udevadm trigger --settle -s dma_heap")
    return Board()


@pytest.fixture
def unlocks(board):
    """How often the relay has come on in this test."""
    before = board.unlocks
    return lambda: board.unlocks - before


class TestFirstBoot:
    def test_one_command_installs_and_a_second_run_changes_nothing(self, board, unlocks):
        BOOT.mkdir()
        (BOOT / "config.txt").write_text("dtparam=audio=on\n[pi4]\narm_boost=1")
        assert "Reboot now" in sh("sudo make install")
        before = (BOOT / "config.txt").read_text(), Path("/opt/handgate/current/whole").stat()
        assert before[0].endswith("arm_boost=1\n[all]\ninclude handgate.txt\n")
        assert "Reboot now" not in sh("sudo make install")
        assert (BOOT / "config.txt").read_text() == before[0]
        assert Path("/opt/handgate/current/whole").stat().st_mtime == before[1].st_mtime
        sh("udevadm verify /etc/udev/rules.d/70-handgate.rules")
        sh("systemd-analyze verify --recursive-errors=no handgate.service")
        sh("systemd-analyze security --threshold=30 handgate.service")
        assert unlocks() == 0

    def test_both_pin_drivers_keep_the_contract_on_a_real_kernel(self, board):
        header = (
            f"GPIO_SIM={board.lines} RPI_LGPIO_CHIP={board.lines.name.removeprefix('gpiochip')}"
        )
        python = "RPI_LGPIO_REVISION=c04170 /opt/handgate/current/bin/python -P"
        sh(f"{header} {python} -m pytest --noconftest tests/hardware/test_lines.py")

    def test_a_unit_that_is_not_calibrated_says_so_and_does_not_loop(self, unlocks):
        sh("handgate setup --lock strike --relay-on high --keypad usb --display ssd1306")
        sh("handgate setup --switches exit --reader cards")
        sh("systemctl start handgate")
        until(lambda: "run `handgate calibrate`" in unit("StatusText"))
        assert (unit("ActiveState"), unit("NRestarts"), unlocks()) == ("active", "0", 0)
        sh("systemctl stop handgate")

    def test_the_console_serves_from_a_sandbox_with_no_devices(self):
        until(lambda: "The console is at" in sh("journalctl -u handgate-console"), 300)
        given = {"name": "ada", "password": "four odd words here"}
        given["code"] = sh("handgate console code").splitlines()[0]
        browser = build_opener(HTTPCookieProcessor())

        def post(path, body, csrf=""):
            headers = {"Content-Type": "application/json", "X-CSRF-Token": csrf}
            address = f"http://127.0.0.1:8440/api/v1/{path}"
            return browser.open(Request(address, json.dumps(body).encode(), headers)).read()

        csrf = json.loads(post("first-account", given))["csrf"]
        assert post("exports", {}, csrf).startswith(b"id,name,date")
        pid = sh("systemctl show handgate-console --value -p MainPID").strip()
        assert (
            [*Path("/dev").glob("gpiochip*")]
            != [*Path(f"/proc/{pid}/root/dev").glob("gpiochip*")]
            == []
        )

    def test_it_starts_unprivileged_and_from_the_warmed_cache(self, unlocks):
        virtual = Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml")
        virtual.parent.mkdir(parents=True, exist_ok=True)
        formats = [{"width": 2304 // x, "height": 1296 // x, "frame_rates": [30]} for x in (1, 4)]
        camera = {"supported_formats": formats, "frames": {"path": "/srv/scenes/frames"}}
        virtual.write_text(json.dumps({"Virtual0": camera}))
        shutil.copyfile("/srv/scenes/rig.toml", HOME / "rig.toml")
        sh("systemctl start handgate")
        await_ready()
        assert Path(f"/proc/{unit('MainPID')}").owner() == "handgate"
        assert "compiling" not in sh("journalctl -u handgate")
        assert (lamp("period"), lamp("enable"), unlocks()) == (40_000, 1, 0)
        assert int(Path("/sys/module/board_sim/parameters/display_bytes").read_text()) > 1024

    def test_a_hand_is_enrolled(self, board, unlocks):
        board.press(BUTTON)
        board.type("42#1" + "4242#" * 2)  # the ID, consent, and a PIN
        for _ in range(5):
            until(lambda: steady(board, AMBER))
            show(OWNER)
            until(lambda: not board.is_on(AMBER))
            show(EMPTY)
        until(lambda: events() and events()[-1]["outcome"] == "enrolled")
        assert (events()[-1]["id"], events()[-1]["clock"], unlocks()) == ("42", "rtc", 0)

    def test_the_doctor_finds_a_running_unit_well(self):
        findings = [json.loads(line) for line in sh("handgate doctor --json").splitlines()]
        assert {each["result"] for each in findings} == {"ok"}, findings

    def test_only_that_hand_opens_the_door(self, board, unlocks):
        board.visit(STRANGER, RED)
        assert unlocks() == 0
        board.visit(OWNER, RELAY)
        until(lambda: not board.is_on(RELAY), 10)
        assert [each["outcome"] for each in events()[-2:]] == ["rejected", "accepted"]
        assert unlocks() == 1

    def test_a_card_the_exit_button_and_the_shell_each_open_it(self, board, unlocks):
        sh("handgate people set 42 --card 137:52078")
        until(board.show_card)
        show(OWNER)
        for opener in (None, lambda: board.press(EXIT), lambda: sh("handgate door unlock")):
            before = unlocks()
            if opener:
                opener()
            until(lambda: unlocks() > before and not board.is_on(RELAY))  # noqa: B023
            show(EMPTY)
        outcomes = [each["outcome"] for each in events()]
        assert [x for x in outcomes if x not in ("needs care", "mended")][-3:] == [
            "accepted",
            "exit request",
            "unlocked",
        ]
        assert unlocks() == 3

    @pytest.mark.parametrize(
        ("blow", "result"), [(signal.SIGKILL, "'signal'"), (signal.SIGSTOP, "'watchdog'")]
    )
    def test_killed_or_hung_with_the_door_open_it_locks_and_recovers(
        self, board, unlocks, blow, result
    ):
        pid = int(unit("MainPID"))
        board.visit(OWNER, RELAY)
        os.kill(pid, blow)
        struck = time.monotonic()
        until(lambda: not board.is_on(RELAY), 30)
        print(f"locked {time.monotonic() - struck:.1f} s after {blow.name}")
        until(lambda: unit("MainPID") not in ("0", str(pid)))
        await_ready()
        assert f"Failed with result {result}" in sh("journalctl -u handgate")
        assert (board.is_on(RELAY), unlocks()) == (False, 1)

    def test_a_camera_that_stops_is_reported_and_recovered(self, board, unlocks):
        pid = unit("MainPID")
        show(9)  # no frame is of this scene, so none comes
        board.type("4")
        until(lambda: "sends no frames" in unit("StatusText"))
        show(EMPTY)
        await_ready()
        board.visit(OWNER, RELAY)
        until(lambda: not board.is_on(RELAY), 10)
        assert (unit("MainPID"), unlocks()) == (pid, 1)

    def test_a_keypad_can_be_unplugged_and_put_back(self, board):
        board.keypad.close()
        until(lambda: unit("StatusText") == "the keypad does not answer")
        board.plug_in()
        await_ready()
        board.visit(STRANGER, RED)

    def test_an_upgrade_keeps_the_people_and_the_door_shut(self, board, unlocks):
        old = Path("/opt/handgate/current").resolve()
        with Path("appliance/errors.py").open("a") as source:
            source.write("# the next release\n")
        sh("sudo make install")
        await_ready()
        assert (old.exists(), unlocks()) == (False, 0)
        board.visit(OWNER, RELAY)

    def test_root_can_back_up_and_restore_for_the_service(self, board):
        Path("/root/passphrase").write_text("a long enough passphrase")
        sh(f"handgate backup /root/backup {PASSPHRASE}")
        sh(f"systemctl stop handgate && handgate restore --replace /root/backup {PASSPHRASE}")
        found = sh("handgate doctor", status=1)  # the virtual camera does not see the lamp
        assert "failed: light\n" in found, found
        sh("systemctl start handgate && sync")
        await_ready()
        board.visit(OWNER, RELAY)  # and with the door open, the power is cut


class TestSecondBoot:
    def test_after_a_power_cut_it_starts_by_itself_and_has_lost_nothing(self, board):
        await_ready()  # it has been failing until the fixture gave it a header
        outcomes = [each["outcome"] for each in events() if each["outcome"] != "fault"]
        assert outcomes[outcomes.index("restored") + 1] == "accepted"
        assert board.unlocks == 0
        sh("handgate audit")
        board.visit(OWNER, RELAY)

    def test_uninstalling_locks_the_door_and_leaves_the_data(self, board):
        sh("sudo make uninstall")
        assert not board.is_on(RELAY)
        assert not sh("find /etc /opt /usr/local /boot -iname '*handgate*'")
        assert "handgate" not in (BOOT / "config.txt").read_text()
        assert (HOME / "handgate.db").stat().st_size > 0


def steady(board, pin):
    """It blinks while the hand is to be lifted."""
    for _ in range(12):
        if not board.is_on(pin):
            return False
        time.sleep(0.05)
    return True
