"""The exceptions that a supervisor must review."""

from enum import Enum
from typing import NamedTuple

from appliance.attendance.punches import Punch


class Trouble(Enum):
    """Each with its remedy, for a punch's number."""

    NO_OUT = "missing out", "add the out, or void {}"
    TWICE = "in twice", "add an out before it, or void {}"
    NO_IN = "missing in", "add the in, or void {}"
    NO_RETURN = "no return from break", "add the in, or change {}"
    TOO_LONG = "over-long shift", "add what is missing, or approve {}"
    UNCLEAR = "in and out at one moment", "add the later out, or void {}"
    UNDONE = "an out was undone at once", "add the out if one was missed before it, or approve {}"
    UNVERIFIED = "unverified", "approve, change or void {}"
    NO_CLOCK = "untrusted clock", "approve, change or void {}"
    LATE = "came after approval", "reopen that period, or void {}"
    CHANGED = "differs from what was approved", "reopen the period, or undo what changed it"

    def __init__(self, title: str, remedy: str) -> None:
        self.title, self.remedy = title, remedy


class Problem(NamedTuple):
    trouble: Trouble
    punch: Punch | None = None
    since: Punch | None = None  # the start of the stretch in doubt, which an approval is tied to
    detail: str = ""
