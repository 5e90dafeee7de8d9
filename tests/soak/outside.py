"""A soak's Pi from outside: in systemd's place, at its keys, and before its display."""

import json
import multiprocessing
import os
import pty
import select
import signal
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from appliance.access.alarms import Switch
from appliance.access.person import Level, Person
from appliance.access.records import Act
from appliance.access.settings import Settings
from appliance.daemon import control
from appliance.errors import HandgateError
from appliance.files.private import write_private
from appliance.files.toml import toml_text
from appliance.hardware import wiring
from appliance.hardware.clock import SystemClock
from appliance.store.home import WIRING, create_home, open_home
from appliance.terminal.prompts import Prompt
from tests.pi import unit
from tests.pi.bench import ROOT, until
from tests.soak import inside
from tests.soak.dials import Dials
from tests.soak.stills import still_of

SEED = int(os.environ.get("HANDGATE_SEED", "1"))
RELAY, RED = 17, 24
PINS = wiring.SWITCH_PINS
BOSS, PIN = 1, "2468"
PATIENCE_SECONDS = 40
WIRED = wiring.Wiring(
    lamp=True,
    lock=wiring.Lock(kind="strike", relay_on="high", pin=RELAY),
    pins=wiring.Pins(),
    switches=PINS,
    reader=wiring.Reader(),
    keypad=wiring.Console(),
    display=wiring.Console(),
)
_HEADLINES = sorted(Prompt, key=lambda each: -len(each.value))

os.environ["PYTHONPATH"] = str(ROOT)  # the fork server is not told this process's path
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.soak.warmed"])


class EndedError(Exception):
    pass


class Command:
    def __init__(self, arguments, environment):
        self._keyboard, self._terminal = pty.openpty()
        details = ([*map(str, arguments)], environment, os.ttyname(self._terminal))
        self.process = _forks.Process(target=inside.handgate, args=details)
        self.process.start()
        self.pid, self._unread, self.last_line = self.process.pid, b"", ""

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def line(self):
        """Even one that it wrote just before it died."""
        while b"\n" not in self._unread:
            waited = [self._keyboard, self.process.sentinel]
            ready = select.select(waited, [], [], PATIENCE_SECONDS)[0]
            assert ready, f"nothing came after: {self.last_line}"
            if self._keyboard not in ready and not select.select(waited[:1], [], [], 0.005)[0]:
                raise EndedError(self.last_line)
            self._unread += os.read(self._keyboard, 1 << 16)
        line, _, self._unread = self._unread.partition(b"\n")
        self.last_line = line.decode().strip()
        return self.last_line

    def rest(self):
        lines = []
        with suppress(EndedError):
            while True:
                lines.append(self.line())
        return lines

    def shows(self, words):
        while words not in self.line():
            pass

    def prompt(self, *among):
        """The next of these that is displayed."""
        while True:
            line = self.line()
            found = next((x for x in _HEADLINES if f"{line}:".startswith(f"{x.value}:")), None)
            if found in among:
                return found

    def family(self):
        threads = Path(f"/proc/{self.pid}/task").glob("*/children")
        with suppress(OSError):
            return [self.pid, *(int(x) for each in threads for x in each.read_text().split())]
        return [self.pid]

    def kill(self):
        for pid in self.family() if self.process.is_alive() else ():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.join()

    def close(self):
        self.kill()
        os.close(self._keyboard)
        os.close(self._terminal)


class Pi:
    """Person N has the ID N, and the first is an administrator."""

    def __init__(self, folder, home, studio, wired=WIRED):
        self.folder, self.home, self.header = folder, home, unit.build(folder).header
        self.dials = Dials.of(folder)
        self.dials.has_ntp = True
        (folder / "stills").symlink_to(studio.folder)
        self.power_on()
        door = {"unlock_seconds": 0.2}
        create_home(home, Settings(timezone="UTC", serves="both", door=door), studio.rig)
        write_private(home / WIRING, toml_text(wired).encode())
        with open_home(home) as opened:
            for number, template in studio.templates.items():
                person = Person(str(number), f"Person {number}")
                if number == BOSS:
                    pin = opened.people.pin_digest(person.uuid, PIN)
                    person = Person("1", "Boss", Level.ADMINISTRATOR, pin=pin, uuid=person.uuid)
                opened.people.enrol(person, template, Act("a soak", SystemClock().stamp()))
            opened.invitation.use()

    def power_on(self):
        self.header.power_on()
        for switch in (Switch.CONTACT, Switch.TAMPER):  # shut
            self.header.ground(PINS[switch], True)
        (self.folder / "boot_id").write_text(str(uuid4()))

    def start(self, *arguments):
        return Command(arguments, {"SOAK_PI": str(self.folder), "HANDGATE_HOME": str(self.home)})

    def handgate(self, *arguments):
        command = self.start(*arguments)
        try:
            return command.rest()
        finally:
            command.close()

    @contextmanager
    def running(self):
        terminal = self.start("run")
        try:
            yield terminal
        finally:
            terminal.close()

    @contextmanager
    def ready(self):
        with self.running() as terminal:
            self.await_camera(terminal)
            yield terminal

    def await_camera(self, terminal):
        def is_ready():
            if not terminal.process.is_alive():
                raise EndedError(terminal.rest())
            with suppress(HandgateError):
                return control.ask(self.home).camera_is_ready
            return False

        until(is_ready)

    def doctor(self):
        """What has failed, by the name of its check."""
        found = (json.loads(x) for x in self.handgate("doctor", "--json") if x.startswith("{"))
        return {each["check"]: each["detail"] for each in found if each["result"] == "failed"}

    def place(self, person, placement=0):
        self.dials.still = still_of(person, placement)

    def lift(self):
        self.dials.still = 0

    def pulses(self):
        """Of the relay, since this was last asked."""
        with self.header.state() as state:
            history, state["history"] = state["history"], []
        return history.count([RELAY, True])
