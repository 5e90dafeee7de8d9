"""Buttons, contacts and a matrix keypad: scanned while any is changing, and asleep otherwise."""

import time
from collections.abc import Callable
from threading import Event

from appliance.access.alarms import Switch
from appliance.hardware.drivers.contacts import STUCK_SECONDS, Chatter, Contact, Debouncer
from appliance.hardware.interfaces import Lines
from appliance.hardware.wiring import KEYS, Button, Wiring
from appliance.terminal.messages import ENTER, EnrolButton, Input, Key, Sensed

SCAN_SECONDS, SETTLE_SECONDS, IDLE_SECONDS = 0.005, 0.0001, 0.25
ON_WHEN_OPEN = (Switch.CONTACT, Switch.TAMPER)  # so that a cut wire raises the alarm


class Switches:
    def __init__(self, lines: Lines, wiring: Wiring) -> None:
        assert wiring.pins
        self.chatter = Chatter()
        self._on_since: dict[Contact, float] = {}
        self._lines, (self._rows, self._columns) = lines, wiring.matrix
        self._switches = [each for each in Switch if each in wiring.switches]
        self._pins: dict[Contact, int] = {EnrolButton(): wiring.pins.enrol_button}
        self._pins |= {each: wiring.switches[each] for each in self._switches}
        if isinstance(wiring.keypad, Button):
            self._pins[Key(ENTER)] = wiring.keypad.pin

    @property
    def stuck(self) -> list[Contact]:
        """The door knows of its own switches."""
        held = (
            x for x, since in self._on_since.items() if time.monotonic() > since + STUCK_SECONDS
        )
        return [x for x in held if not (isinstance(x, Switch) or x in self.chatter.pinned)]

    def watch(self, report: Callable[[Input], None], stop: Event) -> None:
        time.sleep(SCAN_SECONDS)  # for the pull-ups to charge long wires
        debouncer = Debouncer(self.closed())
        self._changes(debouncer.closed)  # what is down already is stuck, not pressed
        for switch in self._switches:
            report(Sensed(switch, switch in self._on_since, is_as_found=True))
        while not stop.is_set():
            if debouncer.is_at_rest:
                self._lines.await_change(IDLE_SECONDS)
            else:
                time.sleep(SCAN_SECONDS)
            self.chatter.note(debouncer.changes(closed := self.closed()), time.monotonic())
            changed = self._changes(debouncer.closed)
            for switch in filter(changed.__contains__, self._switches):  # the exit before the door
                report(Sensed(switch, switch in self._on_since))
            has_ghost = sum(isinstance(each, Key) for each in closed) >= 3
            for each in changed & self._on_since.keys():
                is_void = isinstance(each, Key) and has_ghost
                if not (is_void or isinstance(each, Switch)):
                    report(each)

    def _changes(self, closed: set[Contact]) -> set[Contact]:
        before, now = self._on_since, time.monotonic()
        on = {x for x in {*closed, *self._switches} if is_on(x, closed)} | self.chatter.pinned
        self._on_since = {each: before.get(each, now) for each in on}
        return on ^ before.keys()

    def closed(self) -> set[Contact]:
        lines = self._lines
        closed = {contact for contact, pin in self._pins.items() if not lines.read(pin)}
        if all(map(lines.read, self._columns)):  # every row is low between scans
            return closed
        for row in self._rows:
            lines.write(row, True)
        for row, keys in zip(self._rows, KEYS, strict=True):
            lines.write(row, False)
            time.sleep(SETTLE_SECONDS)
            columns = zip(self._columns, keys, strict=False)
            closed |= {Key(key) for column, key in columns if not lines.read(column)}
            lines.write(row, True)
        for row in self._rows:
            lines.write(row, False)
        return closed


def is_on(contact: Contact, closed: set[Contact]) -> bool:
    return (contact in closed) != (contact in ON_WHEN_OPEN)
