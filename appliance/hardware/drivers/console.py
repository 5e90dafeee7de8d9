"""A keyboard and screen in place of the keypad and display, for trying a hand at a desk."""

import os
import select
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

from appliance.errors import HandgateError
from appliance.terminal.messages import CANCEL, ENTER, PUNCH_KEYS, EnrolButton, Key

HELP = "Digits and Enter are the keypad, e is the enrol button, * cancels, and Ctrl-C stops."
KEYS: dict[str, Key | EnrolButton] = {
    **{key: Key(key) for key in "0123456789#*"},
    **dict(zip("+-/", map(Key, PUNCH_KEYS), strict=True)),
    "\n": Key(ENTER),
    "\x7f": Key(CANCEL),
    "e": EnrolButton(),
    "E": EnrolButton(),
}


@contextmanager
def key_by_key() -> Iterator[None]:
    if not sys.stdin.isatty():
        raise HandgateError("a console keypad needs a terminal on standard input")
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        print(HELP, file=sys.stderr)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def watch(report: Callable[[Key | EnrolButton], None], stop: Event) -> None:
    while not stop.is_set():
        if select.select([sys.stdin], [], [], 0.25)[0]:
            if not (typed := os.read(sys.stdin.fileno(), 64)):
                raise HandgateError("the keyboard's terminal has closed")
            for character in typed.decode("latin-1"):
                if character in KEYS:
                    report(KEYS[character])


class ConsoleDisplay:
    def __init__(self) -> None:
        if not sys.stderr.isatty():  # a log must not hold what people type
            raise HandgateError("a console display needs a terminal on standard error")
        self._line = ""

    def show(self, headline: str, detail: str) -> None:
        if (line := f"{headline}: {detail}" if detail else headline) != self._line:
            self._line = line
            print(line, file=sys.stderr, flush=True)
