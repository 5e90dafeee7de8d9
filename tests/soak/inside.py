"""The `handgate` command on a soak's Pi. It is forked from a process that has loaded vision."""

import os
import sys
import time
from dataclasses import replace
from pathlib import Path

from appliance.access.alarms import Switch
from appliance.cli.main import main
from appliance.files import models, sealed, vision_models
from appliance.geometry.sight import Glimpse
from appliance.hardware import assembly, clock, vision_process, vision_worker
from appliance.hardware.wiring import RELAY_PINS, SWITCH_PINS
from appliance.store.database import Database
from appliance.store.schema import MIGRATIONS
from appliance.vision.tracker import Tracker
from tests.pi import camera, unit
from tests.soak.dials import Dials
from tests.soak.stills import StillSensor

FRAME_SECONDS, MEASURED_ONE_IN = 1 / 30, 50
SCRYPT_WORK = 16  # or most kills of a backup would land in its key's derivation


def later_migrations(count):
    """Each copies the journal, drops the last copy, and gives people a column."""
    return tuple(
        (
            f"CREATE TABLE copy_{n} AS SELECT * FROM events",
            f"CREATE INDEX of_copy_{n} ON copy_{n} (key)",
            f"DROP TABLE IF EXISTS copy_{n - 1}",
            f"ALTER TABLE people ADD COLUMN added_{n} TEXT",
        )
        for n in range(1, count + 1)
    )


def be_a_later_release(count, set_attribute=setattr):
    set_attribute(Database.__init__, "__defaults__", ((*MIGRATIONS, *later_migrations(count)),))
    set_attribute(sealed, "WORK", SCRYPT_WORK)


def bundle(folder):
    models.BUNDLED = folder
    for reader in (models.read_matcher, vision_models.read_reader):
        reader.__defaults__ = (folder,)


class Unhurried:
    """Vision's pipe. A real camera would not give it another frame before the daemon answered."""

    def __init__(self, pipe):
        self._pipe, self._has_decided = pipe, False
        self.recv = pipe.recv

    def send(self, message):
        self._has_decided = isinstance(message, Glimpse)
        self._pipe.send(message)

    def poll(self):
        return self._pipe.poll(FRAME_SECONDS * self._has_decided)


class CountingLines:
    """Pins that nobody touches. The fake Pi's, being a file, would take most of a visit's time."""

    def __init__(self, dials):
        self._dials = dials
        self.await_change, self.close = time.sleep, lambda: None

    def write(self, pin, high):
        self._dials.pulses += pin == RELAY_PINS["high"] and high

    def read(self, pin):
        return pin not in (SWITCH_PINS[Switch.CONTACT], SWITCH_PINS[Switch.TAMPER])


def hurried(update, dials):
    """Of most hands, vision repeats what it last made of the same picture."""
    known, measured = {}, 0

    def wrapped(tracker, frame, measure):
        nonlocal measured
        still = dials.still
        if measure and still in known and measured % MEASURED_ONE_IN:
            sight = replace(known[still], time=frame.time)
        elif (sight := update(tracker, frame, measure)).snapshots and still:
            known[still] = sight
        measured += bool(sight.snapshots)
        return sight

    return wrapped


def attach(folder):
    dials = Dials.of(folder)
    unit.attach(folder)
    camera.Picamera2.open_sensor = lambda _: StillSensor(folder / "stills", dials)
    time.monotonic, time.time = dials.monotonic, dials.time
    clock.BOOT_ID, clock.RTC = folder / "boot_id", folder / "no_rtc"
    clock.kernel_is_synchronised = lambda: dials.has_ntp
    main_of_vision = vision_process.main
    vision_process.main = lambda pipe: main_of_vision(Unhurried(pipe))
    if dials.is_hurried:
        Tracker.update = hurried(Tracker.update, dials)
        vision_process.glimpse_of = lambda _, frame, *__: Glimpse(frame.time, "=" * 9000, (1, 1))
        assembly._lines = lambda *_: CountingLines(dials)
        vision_worker.SILENCE_SECONDS = 86_400  # its clock skips while a frame is on its way
    if (folder / "models").exists():
        bundle(folder / "models")
    be_a_later_release(dials.migrations)


def handgate(arguments, environment, terminal):
    for stream in range(3):
        os.dup2(descriptor := os.open(terminal, os.O_RDWR | os.O_NOCTTY), stream)
        os.close(descriptor)
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(*x, 1) for x in enumerate("rww"))
    os.environ.update(environment)
    attach(Path(environment["SOAK_PI"]))
    sys.argv, sys.modules["__main__"] = ["handgate", *arguments], sys.modules[__name__]
    main()


if __name__ == "__mp_main__":  # a vision process that has been started afresh
    attach(Path(os.environ["SOAK_PI"]))
