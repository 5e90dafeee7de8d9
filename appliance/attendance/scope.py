"""What a report must read for its days, and which of them are open and which approved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from appliance.attendance.approvals import Lock
from appliance.attendance.pairing import LONGEST_STRETCH
from appliance.attendance.punches import DAY
from appliance.attendance.workdays import ONE_DAY, Period, Workdays

MARGIN = LONGEST_STRETCH + DAY  # beyond which no punch bears on a day


class Part(NamedTuple):
    """Days that are all open, or all under one lock and so under its rules."""

    period: Period
    lock: Lock | None
    workdays: Workdays
    window: tuple[int, int]
    near: list[Lock]


class Scope:
    def __init__(self, period: Period, workdays: Workdays, locks: Sequence[Lock]) -> None:
        """`locks` are in order."""
        self.period, self.workdays, self.parts = period, workdays, list[Part]()
        for days, lock in _divided(period, locks):
            rules = lock.workdays if lock else workdays
            window = window_of(days, rules)
            near = [each for each in locks if each.is_near(*window)]
            self.parts.append(Part(days, lock, rules, window, near))
        self.window = min(x.window[0] for x in self.parts), max(x.window[1] for x in self.parts)
        self.locks = {lock for part in self.parts for lock in part.near}


def window_of(period: Period, workdays: Workdays) -> tuple[int, int]:
    """The moments between which a ledger must be read. Overtime counts from the week's start."""
    first, after = workdays.week_of(period.first), period.last + ONE_DAY
    return workdays.start_of(first) - MARGIN, workdays.start_of(after) + MARGIN


def _divided(period: Period, locks: Sequence[Lock]) -> Iterator[tuple[Period, Lock | None]]:
    day = period.first
    for lock in (each for each in locks if each.period.overlaps(period)):
        if day < lock.period.first:
            yield Period(day, lock.period.first - ONE_DAY), None
        yield Period(*map(period.nearest, lock.period)), lock
        day = lock.period.last + ONE_DAY
    if day <= period.last:
        yield Period(day, period.last), None
