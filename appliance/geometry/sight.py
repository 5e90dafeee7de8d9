"""What the camera gives vision, and what vision makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from appliance.geometry.ailments import Ailment
from appliance.geometry.arrays import Grey
from appliance.geometry.reading import Reading, Reason


@dataclass(frozen=True)
class Frame:
    time: float  # monotonic, when its exposure began
    preview: Grey
    shrink: int  # the full size over the preview's
    full: Callable[[], Grey]  # the same exposure; fetched only for a snapshot


@dataclass(frozen=True)
class Sight:
    time: float
    occupied: bool
    board_level: float
    snapshots: tuple[Reading, ...] = ()  # a full set of measurements, from one rest
    reason: Reason | None = None
    ailment: Ailment | None = None  # only an inspection looks for one

    @property
    def is_decisive(self) -> bool:
        return bool(self.snapshots or self.reason)


Chain = list[tuple[float, float]]


@dataclass(frozen=True)
class Glimpse:
    """A small picture for the console, with what was found in it, in its own pixels."""

    time: float
    jpeg: str  # in base64
    size: tuple[int, int]
    outline: Chain = field(default_factory=list)
    axes: dict[str, Chain] = field(default_factory=dict)
    mirror_edge: float | None = None  # the row below the side view
