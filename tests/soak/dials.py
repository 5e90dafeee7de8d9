"""What a soak sets from outside a terminal: its clocks, and what its camera sees."""

import mmap
import time
from ctypes import Structure, c_bool, c_double, c_int, sizeof
from enum import IntEnum

REAL_MONOTONIC, REAL_TIME = time.monotonic, time.time


class Sensor(IntEnum):
    SOUND = 0
    BLACK = 1
    REPEATING = 2


class Dials(Structure):
    _fields_ = (
        ("skipped", c_double),  # seconds, on both clocks
        ("error", c_double),  # of the time of day
        ("has_ntp", c_bool),
        ("still", c_int),  # 0 is the empty board
        ("sensor", c_int),
        ("migrations", c_int),  # that later releases have added
        ("is_hurried", c_bool),
        ("pulses", c_int),  # of the relay, if it is hurried
    )

    @classmethod
    def of(cls, folder):
        with (folder / "dials").open("a+b") as file:
            file.truncate(sizeof(cls))
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))

    def monotonic(self):
        return REAL_MONOTONIC() + self.skipped

    def time(self):
        return REAL_TIME() + self.skipped + self.error
