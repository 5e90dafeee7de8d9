"""Approved periods, and how they keep each second of work paid exactly once.

An approval paid for a span of real time. Whatever rules or punches come later, time inside that
span is paid nowhere else, and time outside it is never lost on one of its days.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from appliance.attendance.figures import Figures
from appliance.attendance.hours import Piece
from appliance.attendance.punches import Punch
from appliance.attendance.workdays import ONE_DAY, Period, Workdays

REACH = 3 * ONE_DAY  # further than a change of rules can move a shift, or a shift outlast its day


class Lock(NamedTuple):
    """A period that has been approved."""

    period: Period
    moments: range
    number: int  # of the event that says so
    through: int  # the last event that its approver could have seen
    workdays: Workdays  # with the rules of that time
    batch: str  # as each person's approved hours name it
    unseen: frozenset[int]  # earlier punches, which had not reached its approver's terminal

    def saw(self, punch: Punch) -> bool:
        return punch.number <= self.through and punch.number not in self.unseen

    def is_near(self, since: int, before: int) -> bool:
        """Whether it could have paid for any time between those."""
        reach = REACH.total_seconds()
        return self.moments.start - reach < before and since < self.moments.stop + reach


class Approval(NamedTuple):
    """What a lock holds for one person."""

    lock: Lock
    days: Mapping[date, Figures]
    paid: range  # from their first paid moment to their last, which may be after the period
    last_out: int  # later still, if a night was split

    def rests_on(self, punch: Punch) -> bool:
        return bool(self.paid) and self.paid.start <= punch.at <= self.last_out

    def covers(self, punch: Punch) -> bool:
        return punch.at in self.lock.moments or self.rests_on(punch)


class Approvals:
    """Those near some days, which are either all open or all under the lock `own`."""

    def __init__(self, near: Sequence[Approval], own: Lock | None, workdays: Workdays) -> None:
        self._near, self._own, self._workdays = near, own, workdays
        self._others = [each for each in near if each.lock is not own]
        self.cuts = sorted({at for x in near if x.paid for at in (x.paid.start, x.paid.stop)})
        self.other_days = {when: x for each in self._others for when, x in each.days.items()}

    def late(self, punches: Sequence[Punch]) -> dict[Punch, Lock]:
        return {
            punch: each.lock
            for each in self._near
            for punch in punches
            if not each.lock.saw(punch) and each.covers(punch)
        }

    def were_paid_elsewhere(self, *punches: Punch) -> bool:
        return any(all(map(each.rests_on, punches)) for each in self._others)

    def day_of(self, at: int) -> date:
        for lock in (each.lock for each in self._near):
            if at in lock.moments:
                return lock.period.nearest(lock.workdays.day_of(at))
        return self._open_day(self._workdays.day_of(at), at)

    def day_for(self, day: date, start: int) -> date | None:
        """Of work that the rules put on `day`. None if another period has paid for it."""
        for lock, _, paid, _ in self._near:
            if start in paid:
                return lock.period.nearest(day) if lock is self._own else None
        return self._open_day(day, start)

    def owed(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            if day := self.day_for(piece.day, piece.start):
                piece.day = day
                yield piece

    def _open_day(self, day: date, at: int) -> date:
        for lock in (each.lock for each in self._near):
            first, last = lock.period
            if first <= day <= last and min(day - first, last - day) < REACH:
                is_early = at - lock.moments.start < lock.moments.stop - at
                return first - ONE_DAY if is_early else last + ONE_DAY
        return day


def count_in(locks: Iterable[Lock], moments: Iterable[int]) -> Counter[Period]:
    """How many fall in each period that has any."""
    before = partial(bisect_left, sorted(moments))
    return +Counter({x.period: before(x.moments.stop) - before(x.moments.start) for x in locks})
