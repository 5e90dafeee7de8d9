"""The door loop: the keeper, the camera and whoever calls on the socket, each in turn."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from appliance.access.alarms import Alarm
from appliance.daemon.control import Listener
from appliance.daemon.counter import Counter
from appliance.daemon.keeper import Keeper
from appliance.daemon.lookout import Lookout
from appliance.daemon.relay import Relay
from appliance.daemon.storage import Storage
from appliance.daemon.upkeep import Upkeep
from appliance.errors import HandgateError
from appliance.geometry.ailments import Ailment
from appliance.geometry.sight import Glimpse
from appliance.hardware.interfaces import Hardware
from appliance.hardware.vision_launch import Launch, launch
from appliance.store.home import Home, exclusively, read_rig
from appliance.terminal.outputs import Output

TICK_SECONDS, IDLE_SECONDS = 0.02, 1.0
CATCH_UP_SECONDS = 1.0  # between looks for what another process has enrolled or refitted


@contextmanager
def running(home: Home, hardware: Hardware, launched: Launch | None = None) -> Iterator["Daemon"]:
    with exclusively(home.folder), started(home, hardware, launched or launch()) as daemon:
        yield daemon


@contextmanager
def started(home: Home, hardware: Hardware, launched: Launch) -> Iterator["Daemon"]:
    """Every output is off before anything else is tried, and again however this ends."""
    _switch_off(hardware)
    with ExitStack() as last_words, ExitStack() as stack:  # the door is locked first
        lookout = Lookout(partial(read_rig, home.folder), hardware, launched)
        stack.callback(lookout.vision.close)
        stack.callback(_switch_off, hardware)
        relay = stack.enter_context(closing(Relay(hardware.pins, hardware.clock)))
        listener = stack.enter_context(closing(Listener(home.folder)))
        daemon = Daemon(home, hardware, lookout, relay, listener)
        last_words.callback(daemon.keeper.close)
        stack.callback(daemon.counter.close)
        yield daemon


class Daemon:
    def __init__(
        self, home: Home, hardware: Hardware, lookout: Lookout, relay: Relay, listener: Listener
    ) -> None:
        self.lookout, self.vision = lookout, lookout.vision
        self.keeper = Keeper(
            home, hardware, relay, lookout.watch, lambda: lookout.bar or lookout.care.ailment
        )
        self.counter = Counter(home, hardware, self.keeper, lookout)
        self.knows_everyone = False
        with suppress(HandgateError):  # an ailment says why
            self.knows_everyone = home.galleries.catch_up() is not None  # and loads the weights
        self._home, self._hardware, self._listener = home, hardware, listener
        self._upkeep, self._now = Upkeep(home, hardware.clock), hardware.clock.monotonic
        self._storage, self._catch_up_at = Storage(home), -math.inf

    def step(self, idle_seconds: float = TICK_SECONDS) -> None:
        """One turn. It waits a tick at most, or longer if nothing is going on."""
        seconds = idle_seconds if self.keeper.is_idle else TICK_SECONDS
        descriptors = [*self._hardware.descriptors, self._listener.descriptor]
        descriptors += self.counter.calibrator.descriptors if self.counter.calibrator else []
        self.vision.wait(0 if self._is_time_to_catch_up() else seconds, descriptors)
        # A key may change what the camera is asked for, and so whether its answer still counts.
        self.keeper.handle([*self._hardware.inputs.take()])
        if isinstance(seen := self.lookout.poll(), Glimpse):
            self.keeper.attempts.illustrate(seen)
        elif seen:
            self.keeper.handle([seen])
        self.counter.turn()
        self.keeper.settle(self._ailments())
        self._listener.serve(self.counter.answer)
        self._catch_up()
        if self.keeper.is_at_rest:
            self._upkeep.turn()

    def _ailments(self) -> list[Ailment]:
        lookout = self.lookout
        found = {lookout.bar, lookout.ailment, lookout.care.ailment, *self._hardware.ailments()}
        if Alarm.EXIT_STUCK in self.keeper.entrance.alarms and Ailment.CHATTER not in found:
            found.add(Ailment.STUCK_KEY)
        found |= self._storage.ailments(self._now())
        return [each for each in Ailment if each in found]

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


def _switch_off(hardware: Hardware) -> None:
    for output in Output:
        hardware.pins.write(output, False)
    hardware.light.set_level(0)
