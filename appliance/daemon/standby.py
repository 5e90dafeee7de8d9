"""A terminal whose store will not open. It says why, lets people out, and raises its alarms."""

import logging
import select
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from appliance.access.alarms import Switch
from appliance.access.door import Door
from appliance.access.settings import DoorSettings
from appliance.daemon.entrance import TAMPERED
from appliance.daemon.relay import Relay
from appliance.errors import HandgateError
from appliance.files.private import why_unwritable, write_private
from appliance.geometry.ailments import Ailment
from appliance.hardware.assembly import WiredPins, assembled
from appliance.hardware.clock import SystemClock
from appliance.hardware.interfaces import Hardware
from appliance.hardware.systemd import feed_watchdog
from appliance.hardware.wiring import OsdpPanel, Wiring
from appliance.store.home import PANEL_KEY, Home, open_home, read_settings
from appliance.terminal.messages import Sensed
from appliance.terminal.outputs import AUXILIARIES, Output, Signals
from appliance.terminal.prompts import Prompt

TICK_SECONDS, RETRY_SECONDS = 0.05, 1.0
MOST_SHOWN = 60  # characters

log = logging.getLogger(__name__)


def await_home(folder: Path, pins: WiredPins, stack: ExitStack) -> Home:
    """Opened on the stack, as soon as it can be."""
    if not isinstance(found := _home_or_cause(folder, pins.wiring, stack), str):
        return found
    alone = replace(pins, wiring=pins.wiring.model_copy(update={"panel": None}))
    with (
        assembled(alone, clock := SystemClock(), folder / PANEL_KEY) as hardware,
        closing(Relay(pins, clock)) as relay,
    ):
        standby = Standby(folder, hardware, relay)
        while isinstance(found, str):
            standby.tell(found)
            retry_at = clock.monotonic() + RETRY_SECONDS
            while clock.monotonic() < retry_at:
                standby.step()
            found = _home_or_cause(folder, pins.wiring, stack)
        standby.step()  # now that it can write
    return found


def _home_or_cause(folder: Path, wiring: Wiring, stack: ExitStack) -> Home | str:
    if cause := why_unwritable(folder):
        return f"{Ailment.UNWRITABLE}: {cause}"
    try:
        if isinstance(wiring.panel, OsdpPanel) and wiring.panel.secure:
            from appliance.hardware.drivers.osdp_uplink import read_key

            read_key(folder / PANEL_KEY)
        return stack.enter_context(open_home(folder))
    except HandgateError as error:
        return str(error)


class Standby:
    def __init__(self, folder: Path, hardware: Hardware, relay: Relay) -> None:
        self._folder, self._hardware, self._relay = folder, hardware, relay
        self._settings = DoorSettings(exit_unlocks=False)  # unless the site's say that it does
        with suppress(HandgateError):
            self._settings = read_settings(folder).door
        self._door, self._signals = Door(self._settings), Signals()
        self._levels: dict[Output, bool] = {}
        self._told, self._was_opened = "", False
        self._signals.give(Prompt.FAULT, hardware.clock.monotonic())

    def tell(self, cause: str) -> None:
        feed_watchdog(f"out of order: {cause}")
        if cause != self._told:
            self._told = cause
            log.error("out of order: %s", cause)
            brief = cause.removeprefix(f"{self._folder}/").partition(": `")[0]
            self._hardware.display.show(Prompt.FAULT.value, brief[:MOST_SHOWN])

    def step(self) -> None:
        hardware, door = self._hardware, self._door
        select.select(hardware.descriptors, [], [], TICK_SECONDS)
        now = hardware.clock.monotonic()
        for each in hardware.inputs.take():
            if isinstance(each, Sensed):
                door.sense(each.switch, each.on, now, each.is_as_found)
                self._was_opened |= Switch.TAMPER in door.switches
        self._relay.hold_until(now + door.pulse_left(now))
        if self._was_opened and not (self._folder / TAMPERED).exists():
            with suppress(HandgateError):
                write_private(self._folder / TAMPERED, b"")
        alarms = door.alarms(now)
        levels = {x: not alarms.isdisjoint(getattr(self._settings, x)) for x in AUXILIARIES}
        for output, on in (levels | self._signals.levels(now)).items():
            if on != self._levels.get(output, False):
                hardware.pins.write(output, on)
                self._levels[output] = on
