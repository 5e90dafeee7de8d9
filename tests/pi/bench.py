"""Works a fake Pi from outside: its commands, its keys, and the place of systemd."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

from appliance.hardware.drivers.contacts import STEADY_SCANS
from appliance.hardware.wiring import KEYS, MatrixKeypad, Pins
from tests.pi import unit
from tests.warm import commands

ROOT = Path(__file__).parents[2]
HOLD_SECONDS = 0.15


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextmanager
def in_a_thread(work, wake=lambda: None):
    stop = Event()
    thread = Thread(target=work, args=(stop,))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        wake()
        thread.join()


class FakePi:
    def __init__(self, folder):
        parts = unit.build(folder)
        self.folder, self.header, self.stage = folder, parts.header, parts.stage
        self.home = folder / "home"
        (folder / "run").mkdir()
        self.environment = {
            "FAKE_PI": str(folder),
            "PYTHONPATH": str(ROOT),
            "HANDGATE_HOME": str(self.home),
            "RPI_LGPIO_REVISION": "c04170",
        }

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "tests.pi.unit", *map(str, arguments)]
        environment = os.environ | self.environment | options.pop("env", {})
        piped = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, env=environment, text=True, **piped | options)

    def handgate(self, *arguments, **options):
        environment = os.environ | self.environment | options.pop("env", {})
        options = options if "stdin" in options else {"input": ""} | options
        command = ["-m", "tests.pi.unit", *map(str, arguments)]
        return commands.run(command, env=environment, timeout=120, **options)

    @contextmanager
    def service(self):
        """As systemd would start it, but with nothing to tidy up after it."""
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.bind(f"\0{self.folder}"[:100])
            manager.setblocking(False)
            env = {
                "NOTIFY_SOCKET": f"@{self.folder}"[:100],
                "RUNTIME_DIRECTORY": str(self.folder / "run"),
            }
            with self.start("run", env=env, cwd="/proc") as process:  # a folder nobody can write
                try:
                    yield Service(process, manager)
                finally:
                    process.kill()

    def type(self, keys):
        keypad = MatrixKeypad()
        for key in keys:
            row = next(number for number, each in enumerate(KEYS) if key in each)
            self._hold(keypad.rows[row], keypad.columns[KEYS[row].index(key)])
            time.sleep(HOLD_SECONDS)

    def _hold(self, row, column):
        """For a number of scans, however long they take. In each, a row changes four times."""
        enough = len(self.header.history(row)) + 4 * (STEADY_SCANS + 2)
        self.header.join(row, column, True)
        until(lambda: len(self.header.history(row)) >= enough)
        self.header.join(row, column, False)

    def press_enrol(self):
        for pressed in (True, False):
            self.header.ground(Pins().enrol_button, pressed)
            time.sleep(2 * HOLD_SECONDS)


class Service:
    def __init__(self, process, manager):
        self.process, self._manager, self._heard = process, manager, []

    def heard(self):
        with suppress(BlockingIOError):
            while True:
                self._heard += self._manager.recv(4096).decode().splitlines()
        return self._heard

    def await_status(self, words):
        def is_so():
            assert self.process.poll() is None, self.process.stderr.read()
            return any(
                each.startswith("STATUS=") and words in each for each in self.heard()[start:]
            )

        start = len(self.heard())
        until(is_so)
