"""What a driver must offer. The simulator offers the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from appliance.access.stamp import Stamp
from appliance.geometry.ailments import Ailment
from appliance.geometry.rig import Exposure, Rig
from appliance.geometry.sight import Frame
from appliance.terminal.messages import Input
from appliance.terminal.outputs import Output


class Camera(Protocol):
    frame_seconds: float  # from one exposure to the next

    def capture(self, after: float) -> Frame:
        """The next frame whose exposure began after this monotonic time. It may block.

        Its full picture can be fetched until the next capture.
        """


class AdjustableCamera(Camera, Protocol):
    @property
    def focus_steps(self) -> Sequence[float]:
        """Those worth trying; none, if the lens is fixed or is turned by hand."""

    def adjust(self, exposure: Exposure) -> None:
        """Every frame after this has it."""


class RealCamera(AdjustableCamera, Protocol):
    def close(self) -> None: ...


class Claim(NamedTuple):
    outputs: dict[int, bool]  # whether each is high, from the instant that it is claimed
    open_drains: tuple[int, ...] = ()  # low at first; written high, they are only pulled up
    inputs: tuple[int, ...] = ()  # pulled up


class Lines(Protocol):
    """The header's pins, by GPIO number. A driver is made from a `Claim`."""

    def write(self, pin: int, high: bool) -> None: ...

    def read(self, pin: int) -> bool: ...

    def await_change(self, seconds: float) -> None:
        """Until an input has changed, at the latest. It may return sooner."""

    def close(self) -> None:
        """No output moves."""


class Light(Protocol):
    def set_level(self, level: float) -> None:
        """From 0, off, to 1."""


class Pins(Protocol):
    def write(self, output: Output, on: bool) -> None: ...


class Inputs(Protocol):
    def take(self) -> list[Input]:
        """Those since the last call, in order."""


class Heard(NamedTuple):
    """A frame from the card reader."""

    number: int
    length: int
    bits: str | None  # never those of a key
    dropped: str | None  # why


class Uplink(Protocol):
    """To the access panel that works the lock."""

    @property
    def fault(self) -> str | None: ...

    def send(self, bits: str) -> None:
        """Never blocks. The frame arrives soon, or not at all."""

    def report_tamper(self, tampered: bool) -> None: ...


class Display(Protocol):
    def show(self, headline: str, detail: str) -> None: ...


class Clock(Protocol):
    def monotonic(self) -> float: ...

    def stamp(self) -> Stamp: ...


class Setting(NamedTuple):
    """What calibration must be told."""

    mains_hz: int = 50
    has_lamp: bool = True
    has_fittings: bool = True  # a desk has no pegs, dots or mirror


@dataclass(frozen=True)
class Hardware:
    open_camera: Callable[[Rig], Camera]  # called in another process, so it must pickle
    light: Light
    pins: Pins
    inputs: Inputs
    display: Display
    clock: Clock
    descriptors: tuple[int, ...] = ()  # one becomes readable when the door loop is wanted
    ailments: Callable[[], set[Ailment]] = set
    uplink: Uplink | None = None
    frames: Callable[[], list[Heard]] = list
    setting: Setting = field(default_factory=Setting)
    rig_fault: Callable[[Rig], str | None] = lambda _: None  # why no hand can be trusted to it
