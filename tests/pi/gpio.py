"""What lies under gpiod and rpi-lgpio, over a `Chip`."""

import errno
import os
import time
from types import SimpleNamespace

from gpiod.line import Bias, Direction, Drive, Edge, Value

from tests.pi.chip import Chip

PULLS = {Bias.PULL_UP: {"pull": True}, Bias.PULL_DOWN: {"pull": False}, Bias.AS_IS: {}}


class GpiodChip:
    def __init__(self, path):
        self._chip = Chip(path)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        pass

    def get_info(self):
        with self._chip.state() as state:
            return SimpleNamespace(label=state["label"])

    def get_line_info(self, pin):
        return SimpleNamespace(offset=pin, used=bool(self._chip.owner(pin)), consumer="handgate")

    def request_lines(self, config, consumer, event_buffer_size):
        if any(map(self._chip.owner, config)):
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        is_a_readers = {each.edge_detection for each in config.values()} == {Edge.FALLING}
        request = _Pulses if is_a_readers else _Request
        return request(self._chip, config, event_buffer_size or 16 * len(config))


class _Request:
    def __init__(self, chip, config, buffered):
        self._chip, self._config, self._buffered = chip, config, buffered
        for pin, settings in config.items():
            drive = self._drive(pin, settings.output_value)
            chip.set(pin, owner=os.getpid(), drive=drive, **PULLS[settings.bias])
        self._inputs = [pin for pin, x in config.items() if x.direction is Direction.INPUT]

    def set_value(self, pin, value):
        pin, value = self._through_the_buffer(pin, value)
        if pin in self._inputs:
            raise OSError(errno.EPERM, os.strerror(errno.EPERM))
        self._chip.set(pin, drive=self._drive(pin, value))

    def get_value(self, pin):
        return Value(int(self._chip.level(self._through_the_buffer(pin, None)[0])))

    def _through_the_buffer(self, *arguments):
        """The binding has one for each request, and lets other threads run before it is used."""
        self._buffer = arguments
        time.sleep(0)
        return self._buffer

    def wait_edge_events(self, seconds):
        deadline, before = time.monotonic() + seconds, self._high()
        while time.monotonic() < deadline and before == self._high():
            time.sleep(0.005)
        return time.monotonic() < deadline

    def read_edge_events(self):
        return []

    def release(self):
        for pin in self._config:
            self._chip.set(pin, owner=None)

    def _high(self):
        return set(filter(self._chip.level, self._inputs))

    def _drive(self, pin, value):
        settings, high = self._config[pin], value is Value.ACTIVE
        lets_go = high and settings.drive is Drive.OPEN_DRAIN
        return None if settings.direction is Direction.INPUT or lets_go else high


class _Pulses(_Request):
    """As the kernel does, it stamps each edge, and drops the oldest when its buffer is full."""

    def wait_edge_events(self, seconds):
        deadline = time.monotonic() + seconds
        while True:
            if (pulses := self._chip.peek()["pulses"]) or time.monotonic() >= deadline:
                return bool(pulses)
            time.sleep(0.005)

    def read_edge_events(self, most):
        with self._chip.state() as state:
            kept = state["pulses"][-self._buffered :]
            read, state["pulses"] = kept[:most], kept[most:]
        names = ("line_offset", "timestamp_ns", "global_seqno")
        return [SimpleNamespace(**dict(zip(names, each, strict=True))) for each in read]


class Lgpio:
    """The calls that rpi-lgpio makes. It has no edges, like RPi.GPIO on a kernel from 6.6."""

    SET_PULL_UP, SET_PULL_DOWN, SET_PULL_NONE = 0x20, 0x40, 0x80
    error = OSError

    def __init__(self, chip):
        self._chip = chip

    def gpiochip_open(self, number):
        return 0

    def gpiochip_close(self, handle):
        pass

    def gpio_get_mode(self, handle, pin):
        if self._chip.owner(pin) != os.getpid():
            return 0
        with self._chip.state() as state:
            return 0x100 if state["pins"][pin]["drive"] is None else 0x200

    def gpio_claim_input(self, handle, pin, flags=SET_PULL_NONE):
        return self._claim(pin, None, flags)

    def gpio_claim_output(self, handle, pin, level, flags):
        return self._claim(pin, bool(level), flags)

    def gpio_free(self, handle, pin):
        if self._chip.owner(pin) == os.getpid():
            self._chip.set(pin, owner=None)

    def gpio_read(self, handle, pin):
        return int(self._chip.level(pin))

    def gpio_write(self, handle, pin, level):
        self._chip.set(pin, drive=bool(level))
        return 0

    def _claim(self, pin, drive, flags):
        if self._chip.owner(pin) not in (None, os.getpid()):
            raise OSError("GPIO busy")
        self._chip.set(pin, owner=os.getpid(), drive=drive, pull=flags == self.SET_PULL_UP)
        return 0
