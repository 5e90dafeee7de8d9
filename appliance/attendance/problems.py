"""The exceptions that a supervisor must review."""

from enum import Enum
from typing import Literal, NamedTuple

from appliance.attendance.punches import Direction, Punch

Action = Literal["add", "approve", "change", "void", "reopen"]


class Trouble(Enum):
    """Each with its remedy, in words for a punch's number and as actions; and what to add."""

    NO_OUT = "missing out", "add the out, or void {}", ["add", "void"]
    TWICE = "in twice", "add an out before it, or void {}", ["add", "void"]
    NO_IN = "missing in", "add the in, or void {}", ["add", "void"], Direction.IN
    NO_RETURN = "no return from break", "add the in, or change {}", ["add", "change"], Direction.IN
    TOO_LONG = "over-long shift", "add what is missing, or approve {}", ["add", "approve"]
    UNCLEAR = "in and out at one moment", "add the later out, or void {}", ["add", "void"]
    UNDONE = (
        "an out was undone at once",
        "add the out if one was missed before it, or approve {}",
        ["add", "approve"],
    )
    UNVERIFIED = "unverified", "approve, change or void {}", ["approve", "change", "void"]
    NO_CLOCK = "untrusted clock", "approve, change or void {}", ["approve", "change", "void"]
    LATE = "came after approval", "reopen that period, or void {}", ["reopen", "void"]
    CHANGED = (
        "differs from what was approved",
        "reopen the period, or undo what changed it",
        ["reopen"],
    )

    def __init__(
        self, title: str, remedy: str, actions: list[Action], missing: Direction = Direction.OUT
    ) -> None:
        self.title, self.remedy, self.actions, self.missing = title, remedy, actions, missing


class Problem(NamedTuple):
    trouble: Trouble
    punch: Punch | None = None
    since: Punch | None = None  # the start of the stretch in doubt, which an approval is tied to
    detail: str = ""
