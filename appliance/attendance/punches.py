"""What people and their supervisors put on a time card."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from appliance.errors import HandgateError

MINUTE, HOUR, DAY = 60, 3600, 86_400
REPEAT_SECONDS = MINUTE


class Direction(StrEnum):
    IN = "in"  # to a shift, or back from a break
    OUT = "out"
    BREAK = "break"
    TRANSFER = "transfer"


STARTS_WORK = (Direction.IN, Direction.TRANSFER)


class Punch(NamedTuple):
    at: int
    direction: Direction
    job: str = ""  # a department's or job's code; empty for their usual one
    number: int = 0  # of its event in the journal
    doubt: str = ""  # why it counts for nothing until a supervisor approves it

    def repeats(self, first: "Punch") -> bool:
        return self.direction is first.direction and 0 <= self.at - first.at <= REPEAT_SECONDS


class LeaveKind(StrEnum):
    """Paid hours that earn no overtime."""

    VACATION = "vacation"
    SICK = "sick"
    HOLIDAY = "holiday"
    BACK_PAY = "back-pay"  # worked in a period that has been paid


class Leave(NamedTuple):
    day: date
    kind: LeaveKind
    seconds: int
    number: int = 0


def read_job(text: str, listed: Mapping[str, str]) -> str:
    """`listed` has names by number. If there are any, it must be one of either."""
    code = unicodedata.normalize("NFC", text[:100])  # or an accent could make two jobs
    if code and listed:
        if number := job_number(code, listed):
            return number
        raise HandgateError(f"[attendance.jobs] in config.toml has no job {code[:50]!r}")
    unmarked = "".join(x for x in code if not unicodedata.category(x).startswith("M"))
    if code and not (len(code) <= 40 and re.fullmatch(r"\w[\w ./&-]*", unmarked)):
        raise HandgateError(f"a job's code is up to 40 letters and digits, not {code[:50]!r}")
    return code


def job_number(code: str, listed: Mapping[str, str]) -> str | None:
    if code in listed:
        return code
    for number, name in listed.items():
        if code.casefold() == name.casefold() or code.lstrip("0") == number.lstrip("0"):
            return number
    return None


def in_hours(seconds: int) -> str:
    return f"{seconds / HOUR:z.2f}"
