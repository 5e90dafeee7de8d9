"""A terminal on real hardware, as systemd runs it."""

import logging
import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from appliance.access.records import Details, Outcome, Record
from appliance.access.settings import Settings
from appliance.daemon.control import Status
from appliance.daemon.loop import IDLE_SECONDS, Daemon, started
from appliance.daemon.standby import await_home
from appliance.errors import HandgateError, SetUpError
from appliance.files.toml import read_toml, toml_text
from appliance.geometry.ailments import Ailment
from appliance.geometry.rig import Rig
from appliance.hardware.assembly import WiredPins, assembled, claimed_pins
from appliance.hardware.clock import SystemClock
from appliance.hardware.drivers.pwm_lamp import PwmLamp
from appliance.hardware.systemd import feed_watchdog, notify
from appliance.hardware.vision_launch import Launch
from appliance.hardware.wiring import Button, Wiring
from appliance.store.home import CONFIG, PANEL_KEY, WIRING, Home, exclusively
from appliance.store.journal import HERE, Wanted

FEED_SECONDS = 1.0

log = logging.getLogger(__name__)


def read_wiring(folder: Path) -> Wiring:
    if not (folder / WIRING).exists():
        raise SetUpError(f"{folder} has no {WIRING}: run `handgate setup`")
    return read_toml(folder / WIRING, Wiring)


def serve(folder: Path, launched: Launch) -> None:
    wiring = read_wiring(folder)
    with ExitStack() as stack:
        stack.enter_context(exclusively(folder))
        if claimed := _claimed_file():
            claimed.write_text(toml_text(wiring))
        pins = stack.enter_context(claimed_pins(wiring))  # before anything else can fail
        stack.callback(notify, "STOPPING=1")
        _run(await_home(folder, pins, stack), pins, launched)


def _run(home: Home, pins: WiredPins, launched: Launch) -> None:
    wiring, clock = pins.wiring, SystemClock(home.journal.last_trusted_time())
    check_settings_fit(wiring, home.settings)
    with assembled(pins, clock, home.folder / PANEL_KEY) as devices:
        hardware = replace(
            devices,
            rig_fault=partial(_rig_fault, wiring),
            ailments=lambda: devices.ailments() | _ailments_of(clock),
        )
        with started(home, hardware, launched) as daemon:
            if fault := daemon.lookout.rig_fault:  # it runs, so that it can be calibrated
                log.error("no hand is taken, because %s", fault)
            with suppress(HandgateError):  # an ailment says why
                if changed := _changed_settings(home, wiring):
                    daemon.keeper.reports.note(changed)
            _keep_turning(daemon, home, clock)


def _keep_turning(daemon: Daemon, home: Home, clock: SystemClock) -> None:
    feed_at = 0.0
    while True:
        daemon.step(IDLE_SECONDS)
        # Only here, so that only a loop that turns is kept alive. It is ready before the camera
        # is, because systemd's watchdog starts only then.
        if (now := clock.monotonic()) >= feed_at:
            feed_at = now + FEED_SECONDS
            clock.follows_network()
            with suppress(HandgateError):
                clock.last_trusted = home.journal.last_trusted_time()
            feed_watchdog(_summary(daemon.counter.status()))


def _ailments_of(clock: SystemClock) -> set[Ailment]:
    return {Ailment.CLOCK_JUMPED} if clock.has_jumped() else set()


def lock(folder: Path) -> None:
    """Switches every output off. A Pi leaves a dead process's pins, and its PWM, as they were."""
    claimed = _claimed_file()  # the wiring may have been edited since
    wiring = read_toml(claimed, Wiring) if claimed and claimed.exists() else read_wiring(folder)
    with claimed_pins(wiring, outputs_only=True):
        if wiring.lamp:
            PwmLamp()


def check_fit_for_a_door(wiring: Wiring, rig: Rig) -> None:
    if rig.camera and rig.exposure is None:
        raise SetUpError("this unit has not been calibrated: run `handgate calibrate`")
    if rig.camera and wiring.camera.kind == "pi" and rig.camera.size != wiring.camera.size:
        raise SetUpError(
            f"camera.size in {WIRING} was {list(rig.camera.size)} at calibration:"
            " put it back, or run `handgate calibrate`"
        )
    opens_a_door = wiring.lock or wiring.panel
    if opens_a_door and rig.empty_board is None:
        raise SetUpError("a door needs a board with pegs and dots: run `handgate calibrate`")
    if opens_a_door and rig.mirror is None and not wiring.without_mirror:
        raise SetUpError(
            "with no mirror, a cut-out of a hand can open the door: calibrate with one,"
            f" or set without_mirror = true at the top of {WIRING}"
        )


def check_settings_fit(wiring: Wiring, settings: Settings) -> None:
    """A backup brings its settings, but not its wiring."""
    if bool(wiring.panel) != bool(settings.panel):
        raise SetUpError(f"only one of {WIRING} and {CONFIG} has a [panel]: run `handgate setup`")
    if isinstance(wiring.keypad, Button) and not settings.household:
        raise SetUpError("a unit with one button serves a household: run `handgate setup`")


def _rig_fault(wiring: Wiring, rig: Rig) -> str | None:
    try:
        check_fit_for_a_door(wiring, rig)
    except SetUpError as error:
        return str(error)
    return None


def _changed_settings(home: Home, wiring: Wiring) -> Record | None:
    """Nothing can tell who edited a file, but the journal can say that it was."""
    texts = {CONFIG: toml_text(home.settings), WIRING: toml_text(wiring)}
    digests: Details = {name: sha256(x.encode()).hexdigest()[:12] for name, x in texts.items()}
    last = home.journal.latest(Wanted(outcomes=[Outcome.SETTINGS], doors=[HERE]))
    is_same = last and last.details == digests
    return None if is_same else Record(Outcome.SETTINGS, None, digests)


def _claimed_file() -> Path | None:
    runtime = os.environ.get("RUNTIME_DIRECTORY")
    return Path(runtime, WIRING) if runtime else None


def _summary(now: Status) -> str:
    camera = now.camera_fault or (None if now.camera_is_ready else "starting the camera")
    news = filter(None, [now.suspended, now.rig_fault, camera, *now.ailments])
    return "; ".join(news) or "ready"
