"""Gives stretches their day, and applies breaks, rounding and overtime. All in exact seconds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from appliance.access.pay_rules import AttendanceSettings
from appliance.attendance.pairing import Stretch
from appliance.attendance.punches import HOUR, MINUTE, Direction, Leave, Punch
from appliance.attendance.workdays import ONE_DAY, Workdays

JOINED_SECONDS = HOUR  # an out and an in so close are a pause in one shift

Shift = list[Stretch]


@dataclass(slots=True)
class Figures:
    """Of a day or of several."""

    jobs: dict[str, list[int]] = field(default_factory=dict)  # regular, overtime and double time
    leave: dict[str, int] = field(default_factory=dict)
    gain: int = 0  # from rounding
    deducted: int = 0  # for meals that were not punched

    @property
    def worked(self) -> int:
        return sum(map(sum, self.jobs.values()))

    @property
    def by_rate(self) -> list[int]:
        return [sum(rate) for rate in zip((0, 0, 0), *self.jobs.values(), strict=True)]

    def add_work(self, job: str, seconds: Sequence[int]) -> None:
        before = self.jobs.get(job, (0, 0, 0))
        self.jobs[job] = [before[0] + seconds[0], before[1] + seconds[1], before[2] + seconds[2]]

    def add_leave(self, kind: str, seconds: int) -> None:
        self.leave[kind] = self.leave.get(kind, 0) + seconds


@dataclass(slots=True)
class _Piece:
    day: date
    job: str
    seconds: int


def total_of(days: Iterable[Figures]) -> Figures:
    total = Figures()
    for day in days:
        for job, seconds in day.jobs.items():
            total.add_work(job, seconds)
        for kind, leave in day.leave.items():
            total.add_leave(kind, leave)
        total.gain += day.gain
        total.deducted += day.deducted
    return total


def shifts(stretches: Iterable[Stretch], workdays: Workdays) -> Iterator[tuple[date, Shift]]:
    """Each with the day on which it began."""
    longest, shift = workdays.rules.longest_shift_hours * HOUR, Shift()
    for stretch in stretches:
        if shift and stretch.start is not shift[-1].end:
            is_near = stretch.start.at - shift[-1].end.at <= JOINED_SECONDS
            if not (is_near and stretch.end.at - shift[0].start.at <= longest):
                yield workdays.day_of(shift[0].start.at), shift
                shift = []
        shift.append(stretch)
    if shift:
        yield workdays.day_of(shift[0].start.at), shift


def figures_by_day(
    worked: Iterable[tuple[date, Shift]], leave: Iterable[Leave], workdays: Workdays
) -> dict[date, Figures]:
    """Right for each workweek whose shifts are all given."""
    rules, days = workdays.rules, defaultdict[date, Figures](Figures)
    overtime = _Overtime(workdays)
    for day, shift in worked:
        pieces = list(_paid_pieces(day, shift, workdays))
        if pieces and rules.meal_minutes:
            _deduct_a_meal(shift, pieces, days, rules)
        if pieces and rules.round_minutes:
            _round(shift, pieces, days, workdays)
        for piece in pieces:
            days[piece.day].add_work(piece.job, overtime.share(piece.day, piece.seconds))
    for each in leave:
        days[each.day].add_leave(each.kind, each.seconds)
    return days


def is_paid(start: Punch, end: Punch, rules: AttendanceSettings) -> bool:
    """A break of 20:59 is shown as 20 minutes, and is paid as one."""
    is_work = start.direction is not Direction.BREAK
    return is_work or (end.at - start.at) // MINUTE <= rules.paid_break_minutes


def _paid_pieces(day: date, shift: Shift, workdays: Workdays) -> Iterator[_Piece]:
    is_split = workdays.rules.overnight == "split"
    for stretch in shift:
        if is_paid(*stretch, workdays.rules):
            start, end, job = stretch.start.at, stretch.end.at, stretch.start.job
            while is_split and end > (boundary := workdays.start_of(day + ONE_DAY)):
                if start < boundary:
                    yield _Piece(day, job, boundary - start)
                start, day = max(start, boundary), day + ONE_DAY
            yield _Piece(day, job, end - start)


def _deduct_a_meal(
    shift: Shift, pieces: list[_Piece], days: dict[date, Figures], rules: AttendanceSettings
) -> None:
    """Only from a shift that shows no unpaid time at all."""
    paid = sum(each.seconds for each in pieces)
    if paid > rules.meal_after_hours * HOUR and paid == shift[-1].end.at - shift[0].start.at:
        longest = max(pieces, key=lambda each: each.seconds)
        meal = min(rules.meal_minutes * MINUTE, longest.seconds)
        longest.seconds -= meal
        days[longest.day].deducted += meal


def _round(
    shift: Shift, pieces: list[_Piece], days: dict[date, Figures], workdays: Workdays
) -> None:
    """A shift's two ends, to the nearest mark on the wall clock. Breaks are never rounded."""

    def to_the_mark(at: int) -> int:
        step, local = workdays.rules.round_minutes, workdays.local(at)
        mark = (local.minute + step // 2) // step * step
        return (mark - local.minute) * MINUTE - local.second

    ends = (pieces[0], -to_the_mark(shift[0].start.at)), (pieces[-1], to_the_mark(shift[-1].end.at))
    for piece, gain in sorted(ends, key=lambda end: -end[1]):
        gain = max(gain, -piece.seconds)
        piece.seconds += gain
        days[piece.day].gain += gain


class _Overtime:
    """Takes work in order. An hour of daily overtime does not count towards the week's as well."""

    def __init__(self, workdays: Workdays) -> None:
        rules, self._week_of = workdays.rules, workdays.week_of
        limits = rules.daily_overtime_hours, rules.daily_double_hours, rules.weekly_overtime_hours
        self._daily, self._double, self._weekly = (round(x * HOUR) or math.inf for x in limits)
        self._day = self._week = date.min
        self._worked_today = self._regular_this_week = 0

    def share(self, day: date, seconds: int) -> tuple[int, int, int]:
        if day != self._day:
            self._day, self._worked_today = day, 0
            if (week := self._week_of(day)) != self._week:
                self._week, self._regular_this_week = week, 0
        single = int(max(min(seconds, self._double - self._worked_today), 0))
        room = min(self._daily - self._worked_today, self._weekly - self._regular_this_week)
        regular = int(max(min(single, room), 0))
        self._worked_today += seconds
        self._regular_this_week += regular
        return regular, single - regular, seconds - single
