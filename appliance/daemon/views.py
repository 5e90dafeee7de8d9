"""What the daemon shows the console. Nothing here is stored, and nothing holds a measurement."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from appliance.geometry.sight import Glimpse


@dataclass
class Attempt:
    """One placement of a hand."""

    number: int
    time: datetime
    result: Literal["measured", "place again", "matched", "rejected"]
    advice: str
    person: str | None = None
    distance: float | None = None
    threshold: float | None = None
    reason: str | None = None
    has_picture: bool = False


@dataclass
class ErrandState:
    by: str
    person: str | None
    code: str
    stage: Literal["code", "consent", "hand"] = "code"
    placements: int = 0
    is_running: bool = True
    is_enrolled: bool = False
    is_alike: bool = False  # the hand matches another ID too
    answer: str = ""


@dataclass
class CalibrationState:
    phase: Literal["working", "waiting", "done", "failed"] = "working"
    turn: int = 0  # an answer names it, so that a second click cannot take the next step too
    instruction: str = "Starting the camera"
    step: int = 0
    steps: int = 0
    retries: int = 0  # of this step; the last news says why
    news: list[str] = field(default_factory=list)


@dataclass
class View:
    headline: str
    detail: str
    glimpse: Glimpse | None
    attempt: int | None  # whose picture that is, if it is not live
    attempts: list[Attempt]  # the newest first
    errand: ErrandState | None  # the last
    calibration: CalibrationState | None
