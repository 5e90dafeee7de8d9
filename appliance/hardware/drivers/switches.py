"""Buttons, contacts and a matrix keypad: scanned while any is changing, and asleep otherwise."""

import time
from collections.abc import Callable
from threading import Event

from appliance.access.alarms import Switch
from appliance.hardware.interfaces import Lines
from appliance.hardware.wiring import KEYS, Button, Wiring
from appliance.terminal.messages import ENTER, EnrolButton, Input, Key, Sensed

SCAN_SECONDS, SETTLE_SECONDS, IDLE_SECONDS = 0.005, 0.0001, 0.25
STEADY_SCANS = 5  # longer than a contact bounces, or than a spike from a lock's coil lasts
ON_WHEN_OPEN = (Switch.CONTACT, Switch.TAMPER)  # so that a cut wire raises the alarm

Contact = Key | EnrolButton | Switch


class Debouncer:
    """A contact changes only once it has read the other way in every one of several scans."""

    def __init__(self, closed: set[Contact]) -> None:
        self.closed = closed
        self._changing: dict[Contact, int] = {}

    @property
    def is_at_rest(self) -> bool:
        """No edge tells of a second key in the column of one that is held."""
        return not (self._changing or any(isinstance(each, Key) for each in self.closed))

    def changes(self, closed: set[Contact]) -> set[Contact]:
        self._changing = {each: self._changing.get(each, 0) + 1 for each in closed ^ self.closed}
        changed = {each for each, scans in self._changing.items() if scans >= STEADY_SCANS}
        self.closed = self.closed ^ changed
        self._changing = {each: n for each, n in self._changing.items() if each not in changed}
        return changed


class Switches:
    def __init__(self, lines: Lines, wiring: Wiring) -> None:
        assert wiring.pins
        self._lines, (self._rows, self._columns) = lines, wiring.matrix
        self._switches = [each for each in Switch if each in wiring.switches]
        self._pins: dict[Contact, int] = {EnrolButton(): wiring.pins.enrol_button}
        self._pins |= {each: wiring.switches[each] for each in self._switches}
        if isinstance(wiring.keypad, Button):
            self._pins[Key(ENTER)] = wiring.keypad.pin

    def watch(self, report: Callable[[Input], None], stop: Event) -> None:
        time.sleep(SCAN_SECONDS)  # for the pull-ups to charge long wires
        debouncer = Debouncer(self.closed())  # what is down already is stuck, not pressed
        for switch in self._switches:
            report(Sensed(switch, is_on(switch, debouncer.closed), is_as_found=True))
        while not stop.is_set():
            if debouncer.is_at_rest:
                self._lines.await_change(IDLE_SECONDS)
            else:
                time.sleep(SCAN_SECONDS)
            changed = debouncer.changes(closed := self.closed())
            for switch in filter(changed.__contains__, self._switches):  # the exit before the door
                report(Sensed(switch, is_on(switch, closed)))
            has_ghost = sum(isinstance(each, Key) for each in closed) >= 3
            for each in changed & closed:
                is_void = isinstance(each, Key) and has_ghost
                if not (is_void or isinstance(each, Switch)):
                    report(each)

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


def is_on(switch: Switch, closed: set[Contact]) -> bool:
    return (switch in closed) != (switch in ON_WHEN_OPEN)
