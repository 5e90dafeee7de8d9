"""Gives stretches their day, and applies breaks, rounding and overtime. All in exact seconds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from appliance.access.pay_rules import AttendanceSettings
from appliance.attendance.figures import Figures
from appliance.attendance.pairing import JOINED_SECONDS, Stretch
from appliance.attendance.punches import HOUR, MINUTE, Direction, Leave, Punch
from appliance.attendance.workdays import ONE_DAY, Workdays

Shift = list[Stretch]


@dataclass(slots=True)
class Piece:
    """Paid time on one day, at one job."""

    day: date
    job: str
    start: int
    end: int
    gain: int = 0
    deducted: int = 0

    @property
    def seconds(self) -> int:
        return self.end - self.start + self.gain - self.deducted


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


def pieces_of(
    worked: Iterable[tuple[date, Shift]], workdays: Workdays, cuts: Sequence[int] = ()
) -> Iterator[Piece]:
    """None reaches across any of `cuts`, which are in order."""
    rules = workdays.rules
    for day, shift in worked:
        pieces = list(_paid_pieces(day, shift, workdays))
        if pieces and rules.meal_minutes:
            _deduct_a_meal(shift, pieces, rules)
        if pieces and rules.round_minutes:
            _round(shift, pieces, workdays)
        for piece in pieces:
            yield from _cut(piece, cuts) if cuts else (piece,)


def figures_by_day(
    pieces: Iterable[Piece],
    leave: Iterable[Leave],
    workdays: Workdays,
    approved: Mapping[date, Figures],
) -> dict[date, Figures]:
    """Right for each workweek whose days are all given, as pieces or as approved."""
    days, overtime = defaultdict[date, Figures](Figures), _Overtime(workdays, approved)
    for piece in pieces:
        figures = days[piece.day]
        figures.add_work(piece.job, overtime.share(piece.day, piece.seconds))
        figures.gain += piece.gain
        figures.deducted += piece.deducted
    for each in leave:
        days[each.day].add_leave(each.kind, each.seconds)
    return days


def is_paid(start: Punch, end: Punch, rules: AttendanceSettings) -> bool:
    """A break of 20:59 is shown as 20 minutes, and is paid as one."""
    is_work = start.direction is not Direction.BREAK
    return is_work or (end.at - start.at) // MINUTE <= rules.paid_break_minutes


def _paid_pieces(day: date, shift: Shift, workdays: Workdays) -> Iterator[Piece]:
    is_split = workdays.rules.overnight == "split"
    for stretch in shift:
        if is_paid(*stretch, workdays.rules):
            start, end, job = stretch.start.at, stretch.end.at, stretch.start.job
            while is_split and end > (boundary := workdays.start_of(day + ONE_DAY)):
                if start < boundary:
                    yield Piece(day, job, start, boundary)
                start, day = max(start, boundary), day + ONE_DAY
            yield Piece(day, job, start, end)


def _cut(piece: Piece, cuts: Sequence[int]) -> Iterator[Piece]:
    """What was gained or deducted stays with the longer part."""
    ends = [piece.start, *(at for at in cuts if piece.start < at < piece.end), piece.end]
    parts = [Piece(piece.day, piece.job, *each) for each in pairwise(ends)]
    longest = max(parts, key=lambda each: each.seconds)
    longest.deducted = min(piece.deducted, longest.seconds + max(piece.gain, 0))
    longest.gain = max(piece.gain, -longest.seconds)
    return iter(parts)


def _deduct_a_meal(shift: Shift, pieces: list[Piece], rules: AttendanceSettings) -> None:
    """Only from a shift that shows no unpaid time at all."""
    paid = sum(each.seconds for each in pieces)
    if paid > rules.meal_after_hours * HOUR and paid == shift[-1].end.at - shift[0].start.at:
        longest = max(pieces, key=lambda each: each.seconds)
        longest.deducted = min(rules.meal_minutes * MINUTE, longest.seconds)


def _round(shift: Shift, pieces: list[Piece], workdays: Workdays) -> None:
    """A shift's two ends, to the nearest mark on the wall clock. Breaks are never rounded."""

    def to_the_mark(at: int) -> int:
        step, local = workdays.rules.round_minutes, workdays.local(at)
        mark = (local.minute + step // 2) // step * step
        return (mark - local.minute) * MINUTE - local.second

    ends = (pieces[0], -to_the_mark(shift[0].start.at)), (pieces[-1], to_the_mark(shift[-1].end.at))
    for piece, gain in sorted(ends, key=lambda end: -end[1]):
        piece.gain += max(gain, -piece.seconds)


class _Overtime:
    """Takes work in order. An hour of daily overtime does not count towards the week's as well."""

    def __init__(self, workdays: Workdays, approved: Mapping[date, Figures]) -> None:
        rules, self._week_of = workdays.rules, workdays.week_of
        limits = rules.daily_overtime_hours, rules.daily_double_hours, rules.weekly_overtime_hours
        self._daily, self._double, self._weekly = (round(x * HOUR) or math.inf for x in limits)
        self._day = self._week = date.min
        self._worked_today = self._regular_this_week = self._approved_this_week = 0
        self._approved = [(day, each.by_rate[0]) for day, each in approved.items()]

    def share(self, day: date, seconds: int) -> tuple[int, int, int]:
        if day != self._day:
            self._day, self._worked_today = day, 0
            if (week := self._week_of(day)) != self._week:
                self._week, self._regular_this_week = week, 0
            self._approved_this_week = sum(x for when, x in self._approved if week <= when < day)
        single = int(max(min(seconds, self._double - self._worked_today), 0))
        this_week = self._approved_this_week + self._regular_this_week
        room = min(self._daily - self._worked_today, self._weekly - this_week)
        regular = int(max(min(single, room), 0))
        self._worked_today += seconds
        self._regular_this_week += regular
        return regular, single - regular, seconds - single
