"""What a driver must offer. The simulator offers the same."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from appliance.geometry.sight import Frame
from appliance.terminal.outputs import Output
from appliance.terminal.stamp import Stamp


class Camera(Protocol):
    frame_seconds: float  # from one exposure to the next

    def capture(self, after: float) -> Frame:
        """The next frame whose exposure began after this monotonic time. It may block."""


class Light(Protocol):
    def set_level(self, level: float) -> None:
        """From 0, off, to 1."""


class Pins(Protocol):
    def write(self, output: Output, on: bool) -> None: ...

    def enrol_pressed(self) -> bool:
        """Whether the enrol button has been pressed since the last call."""


class Keypad(Protocol):
    def keys(self) -> str:
        """The keys pressed since the last call, in order."""


class Display(Protocol):
    def show(self, headline: str, detail: str) -> None: ...


class Clock(Protocol):
    def monotonic(self) -> float: ...

    def stamp(self) -> Stamp: ...


@dataclass(frozen=True)
class Hardware:
    open_camera: Callable[[], Camera]  # called in the vision process, so it must pickle
    light: Light
    pins: Pins
    keypad: Keypad
    display: Display
    clock: Clock
