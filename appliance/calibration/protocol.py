"""What a calibration in a process of its own says to the daemon.

It is sent a `Job`. Each `Lamp` and `Arrange` then waits for an answer; news and glimpses do not.
It ends with a `Rig` or a `Fault`.
"""

from collections.abc import Callable
from typing import NamedTuple

from appliance.calibration.sheet import Sheet
from appliance.hardware.interfaces import Camera, Setting


class Job(NamedTuple):
    sheet: Sheet
    setting: Setting
    open_camera: Callable[[], Camera]


class Lamp(NamedTuple):
    level: float


class Arrange(NamedTuple):
    instruction: str
    number: int
    steps: int
