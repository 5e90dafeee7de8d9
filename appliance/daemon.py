"""Wires the terminal's state machines to its hardware, vision and store."""

import logging
import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from appliance.errors import HandgateError, PersonError
from appliance.geometry.sight import Sight
from appliance.hardware.interfaces import Hardware
from appliance.hardware.vision_launch import Launch, launch
from appliance.hardware.vision_worker import VisionWorker
from appliance.matching.adaptation import after_accept
from appliance.store.backlog import Backlog
from appliance.store.home import Home
from appliance.terminal.flow import Context
from appliance.terminal.light import LightControl
from appliance.terminal.machine import Terminal
from appliance.terminal.messages import (
    Action,
    Adapt,
    BoardClear,
    Enrol,
    EnrolButton,
    Event,
    Fault,
    Key,
    Measured,
    Outcome,
    Record,
    Show,
    Tick,
    Unlock,
    Unmeasured,
    Watch,
)
from appliance.terminal.outputs import Output, Outputs

TICK_SECONDS = 0.02
CATCH_UP_SECONDS = 1.0  # between looks for what another process has enrolled or refitted

log = logging.getLogger(__name__)


@contextmanager
def running(home: Home, hardware: Hardware, launched: Launch | None = None) -> Iterator["Daemon"]:
    """Every output is off before anything else is tried, and again however this ends."""
    with ExitStack() as stack:
        stack.enter_context(home.exclusively())
        _switch_off(hardware)
        now = hardware.clock.monotonic()
        vision = VisionWorker(home.rig, hardware.open_camera, launched or launch(), now)
        stack.enter_context(closing(vision))
        stack.callback(_switch_off, hardware)
        yield Daemon(home, hardware, vision)


class Daemon:
    def __init__(self, home: Home, hardware: Hardware, vision: VisionWorker) -> None:
        self.vision = vision
        self._home, self._hardware = home, hardware
        self._now = hardware.clock.monotonic
        people, catch_up = home.people, home.galleries.catch_up
        self.knows_everyone = catch_up() is not None  # and the weights are ready for a visitor
        self._catch_up_at = -math.inf
        lookups = (home.matchers.in_force, catch_up, people.uuid_of, people.template_of)
        self._terminal = Terminal(Context(home.settings.visit, *lookups))
        self._adaptations: list[Adapt] = []
        self._faults = Backlog(home.journal)
        self._light = LightControl(home.settings.light.level, home.rig.board_level)
        self._outputs = Outputs(home.settings.door)
        self._levels = dict.fromkeys(Output, False)

    def step(self) -> None:
        """One turn of the door loop. It waits one tick at most."""
        self.vision.wait(0 if self._is_time_to_catch_up() else TICK_SECONDS)
        for event in self._events():
            self._handle(event)
        self._drive_outputs()
        self._store_adaptations()
        self._faults.retry(self._now())
        self._catch_up()

    def _is_time_to_catch_up(self) -> bool:
        """Vision comes first: behind slices of the gallery, its answers would queue."""
        return self._now() >= self._catch_up_at and not self.vision.is_busy

    def _catch_up(self) -> None:
        if not self._is_time_to_catch_up():
            return
        with suppress(HandgateError):  # the next search meets the same fault, and reports it
            self.knows_everyone = self._home.galleries.catch_up() is not None
            if not self.knows_everyone:
                return
        self._catch_up_at = self._now() + CATCH_UP_SECONDS

    def _store_adaptations(self) -> None:
        people, matchers = self._home.people, self._home.matchers
        while self._adaptations:
            adaptation = self._adaptations.pop(0)
            try:
                if template := people.template_of(adaptation.person):
                    learnt = after_accept(matchers.in_force(), template, adaptation.measured)
                    people.adapt(adaptation.person, learnt)
            except HandgateError as error:  # the old template still stands
                log.warning("a template was not updated: %s", error)

    def _drive_outputs(self) -> None:
        for output, on in self._outputs.levels(self._now()).items():
            if on != self._levels[output]:
                self._hardware.pins.write(output, on)
                self._levels[output] = on

    def _events(self) -> Iterator[Event]:
        yield Tick()
        if self._hardware.pins.enrol_pressed():
            yield EnrolButton()
        yield from map(Key, self._hardware.keypad.keys())
        match self.vision.poll(self._now()):
            case Fault() as fault:
                yield fault
            case Sight() as sight:
                self._hold_brightness(sight)
                if sight.snapshots:
                    yield Measured(sight.snapshots)
                elif sight.reason:
                    yield Unmeasured(sight.reason)
                elif not sight.occupied:
                    yield BoardClear()

    def _hold_brightness(self, sight: Sight) -> None:
        if self._light.adjust(sight.board_level, sight.time, self._now()):
            self._hardware.light.set_level(self._light.level)
            self.vision.light_changed(self._now())

    def _handle(self, event: Event) -> None:
        if isinstance(event, Fault):
            log.error("%s", event.cause)
        try:
            for action in self._terminal.handle(event, self._now()):
                self._perform(action)
        except HandgateError as error:
            person = error.person if isinstance(error, PersonError) else None
            self._handle(Fault(str(error), person))

    def _perform(self, action: Action) -> None:
        match action:
            case Show(prompt, detail):
                self._outputs.signal(prompt, self._now())
                self._hardware.display.show(prompt.value, detail)
            case Watch.HAND if not self.vision.ready:
                raise HandgateError("the camera is not ready")
            case Watch():
                self._hardware.light.set_level(0 if action is Watch.NOTHING else self._light.level)
                self.vision.watch(action, self._now())
            case Record(Outcome.FAULT):
                self._faults.add(action, self._hardware.clock.stamp())
            case Record():
                self._home.journal.append(action, self._hardware.clock.stamp())
            case Enrol(typed_id, template, resembles):
                self._home.people.enrol(typed_id, template, self._hardware.clock.stamp(), resembles)
            case Adapt():
                self._adaptations.append(action)
            case Unlock():
                self._outputs.unlock(self._now())
                self._drive_outputs()  # at once: a display takes longer than all of vision


def _switch_off(hardware: Hardware) -> None:
    for output in Output:
        hardware.pins.write(output, False)
    hardware.light.set_level(0)
