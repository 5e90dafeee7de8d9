"""A Pi's header in a file, so that its pins outlive the process that drove them, as a Pi's do."""

import fcntl
import json
import os
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

PULLED_UP_AT_POWER_ON = range(9)
_parsed = lru_cache(1)(json.loads)


class Chip:
    def __init__(self, path):
        self.path = Path(path)
        self.name = self.path.name

    def power_on(self, label="pinctrl-rp1"):
        pins = [
            {"drive": None, "pull": x in PULLED_UP_AT_POWER_ON, "owner": None} for x in range(28)
        ]
        state = {"label": label, "pins": pins, "grounded": [], "joined": [], "history": []}
        self.path.write_text(json.dumps(state | {"pulses": [], "pulsed": [0, 0]}))
        return self

    @contextmanager
    def state(self):
        with self.path.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield (state := json.loads(before := file.read()))
            if (after := json.dumps(state)) != before:
                # One write, and no truncating: the writer may be killed at any moment.
                os.pwrite(file.fileno(), after.ljust(len(before)).encode(), 0)

    def peek(self):
        """The state, not to be changed: it is polled far more often than it is written."""
        with self.path.open("rb", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return _parsed(file.read())

    def owner(self, pin):
        owner = self.peek()["pins"][pin]["owner"]
        return owner if owner and _is_alive(owner) else None

    def set(self, pin, **changes):
        with self.state() as state:
            before = _level(state, pin)
            state["pins"][pin].update(changes)
            if _level(state, pin) != before:
                state["history"].append([pin, not before])

    def level(self, pin):
        return _level(self.peek(), pin)

    def history(self, pin):
        """Every level that it has gone to, however briefly."""
        return [level for each, level in self.peek()["history"] if each == pin]

    def wiegand(self, *frames, apart=0.002, pins=(18, 9)):
        """All at once, but stamped as if they had come in turn, with silences between."""
        with self.state() as state:
            number, at = state["pulsed"]
            for bits in frames:
                at += 10**8
                for bit in bits:
                    number, at = number + 1, at + round(apart * 1e9)
                    state["pulses"].append([pins[int(bit)], at, number])
            state["pulsed"] = number, at

    def ground(self, pin, pressed):
        self._switch("grounded", pin, pressed)

    def join(self, row, column, pressed):
        self._switch("joined", [row, column], pressed)

    def _switch(self, kind, which, closed):
        with self.state() as state:
            state[kind] = [each for each in state[kind] if each != which] + [which] * closed


def _level(state, pin):
    net = {pin}
    for _ in state["joined"]:
        net |= {end for pair in state["joined"] if net & {*pair} for end in pair}
    drives = {state["pins"][each]["drive"] for each in net} - {None}
    assert len(drives) < 2, f"a short circuit between {net}"
    if drives:
        return drives.pop()
    # A pull-up against a pull-down is half-way, which may well read low.
    return all(state["pins"][each]["pull"] for each in net) and not net & {*state["grounded"]}


def _is_alive(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False
