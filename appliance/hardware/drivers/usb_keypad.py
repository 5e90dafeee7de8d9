"""A USB keypad, read as the kernel's input events. It may be unplugged and put back."""

import fcntl
import select
import struct
import time
from collections.abc import Callable
from io import FileIO
from threading import Event

from appliance.hardware.drivers.contacts import STUCK_SECONDS
from appliance.terminal.messages import CANCEL, ENTER, PUNCH_KEYS, Key

RETRY_SECONDS = 1.0
GRAB = 0x40044590  # EVIOCGRAB: so that what is typed reaches no login prompt
EVENT = struct.Struct("llHHi")  # seconds, microseconds, kind, code, value
KEY_KIND, RELEASED, PRESSED = 1, 0, 1  # a key that is held repeats with 2
# The kernel's codes name places, so Num Lock and the layout change nothing.
KEYS = (
    dict(zip((82, 79, 80, 81, 75, 76, 77, 71, 72, 73), "0123456789", strict=True))
    | dict(zip(range(2, 12), "1234567890", strict=True))
    | dict.fromkeys((96, 28), ENTER)  # both Enter keys
    | dict.fromkeys((55, 14, 1), CANCEL)  # the keypad's *, Backspace and Esc
    | dict(zip((78, 74, 98), PUNCH_KEYS, strict=True))  # the keypad's +, - and /
)


class UsbKeys:
    def __init__(self, path: str) -> None:
        self._path = path
        self.fault: str | None = None
        self._down_since: dict[int, float] = {}

    @property
    def is_stuck(self) -> bool:
        return any(time.monotonic() > x + STUCK_SECONDS for x in [*self._down_since.values()])

    def open(self) -> FileIO:
        device = FileIO(self._path)
        try:
            fcntl.ioctl(device, GRAB, 1)
        except OSError:
            device.close()
            raise
        return device

    def watch(self, report: Callable[[Key], None], stop: Event) -> None:
        while not stop.is_set():
            try:
                with self.open() as device:
                    self.fault = None
                    self._read(device, report, stop)
            except OSError as error:
                self.fault = f"{self._path}: {error.strerror}"
            self._down_since.clear()
            stop.wait(RETRY_SECONDS)

    def _read(self, device: FileIO, report: Callable[[Key], None], stop: Event) -> None:
        while not stop.is_set():
            if not select.select([device], [], [], RETRY_SECONDS / 4)[0]:
                continue
            if not (events := device.read(64 * EVENT.size)):
                return
            for _, _, kind, code, value in EVENT.iter_unpack(events):
                if (kind, value) == (KEY_KIND, RELEASED):
                    self._down_since.pop(code, None)
                elif (kind, value) == (KEY_KIND, PRESSED) and code in KEYS:
                    self._down_since[code] = time.monotonic()
                    report(Key(KEYS[code]))
