"""One person's days over a period: their hours, and what is wrong with them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from appliance.attendance.hours import Figures, Shift, figures_by_day, shifts, total_of
from appliance.attendance.ledger import Ledger
from appliance.attendance.pairing import LONGEST_STRETCH, Pairing
from appliance.attendance.problems import Problem, Trouble
from appliance.attendance.punches import DAY, HOUR, REPEAT_SECONDS, Punch, in_hours
from appliance.attendance.workdays import ONE_DAY, Period, Workdays

MARGIN = LONGEST_STRETCH + DAY  # beyond which no punch bears on a day


class Worker(NamedTuple):
    uuid: str
    id: str  # empty once they have been forgotten, like the next two
    name: str
    payroll_id: str | None


class Lock(NamedTuple):
    """A period that has been approved."""

    period: Period
    number: int  # of the event that says so
    through: int  # the last event that its approver could have seen
    has_todays_rules: bool


@dataclass(slots=True)
class Day:
    figures: Figures = field(default_factory=Figures)
    shifts: list[Shift] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_approved: bool = False


@dataclass
class Timecard:
    worker: Worker
    days: dict[date, Day]  # in order; only those with something on them
    open: Punch | None  # if a shift that began in the period is still going on

    @property
    def total(self) -> Figures:
        return total_of(day.figures for day in self.days.values())

    @property
    def problems(self) -> list[tuple[date, Problem]]:
        return [(when, each) for when, day in self.days.items() for each in day.problems]


def window_of(period: Period, workdays: Workdays) -> tuple[int, int]:
    """The moments between which a ledger must be read. Overtime counts from the week's start."""
    first, after = workdays.week_of(period.first), period.last + ONE_DAY
    return workdays.start_of(first) - MARGIN, workdays.start_of(after) + MARGIN


def timecard(
    worker: Worker,
    ledger: Ledger,
    period: Period,
    workdays: Workdays,
    now: int,
    approved: Mapping[Lock, Mapping[date, Figures]],
) -> Timecard:
    days = defaultdict[date, Day](Day)
    pairing = Pairing(ledger.sound, workdays.rules, ledger.allowed)
    worked = list(shifts(pairing.stretches, workdays))
    for when, figures in figures_by_day(worked, ledger.leave, workdays).items():
        days[when].figures = figures
    for when, shift in worked:
        days[when].shifts.append(shift)
        days[when].notes += _clock_change(shift, workdays)
    for punch in pairing.corrected:
        note = f"{punch.direction} at {workdays.clock_time(punch.at)} corrects the key before it"
        days[workdays.day_of(punch.at)].notes.append(note)
    doubts = (Problem(Trouble.UNVERIFIED, x, detail=x.doubt) for x in unverified(ledger.punches))
    for problem in (*pairing.problems_by(now), *doubts):
        if touched := _day_of(problem, period, workdays):
            days[touched].problems.append(problem)
    for lock, frozen in approved.items():
        _freeze(days, lock, frozen, ledger, workdays)
    for punch in ledger.unplaced:  # it could belong to any period, so each shows it
        when = min(max(workdays.day_of(punch.at), period.first), period.last)
        days[when].problems.append(Problem(Trouble.NO_CLOCK, punch))
    is_open = pairing.is_on_shift(now) and period.holds(began := workdays.day_of(pairing.began))
    if is_open:
        days[began].notes.append("still on shift")
    kept = {when: days[when] for when in sorted(days) if period.holds(when)}
    return Timecard(worker, kept, pairing.open if is_open else None)


def _clock_change(shift: Shift, workdays: Workdays) -> list[str]:
    start, end = shift[0].start.at, shift[-1].end.at
    by_the_clock = (workdays.local(end) - workdays.local(start)).total_seconds()
    if not (jump := by_the_clock - (end - start)):
        return []
    return [f"the clocks went {'forward' if jump > 0 else 'back'} {abs(jump) / HOUR:g} h"]


def unverified(punches: Sequence[Punch]) -> Iterator[Punch]:
    """But for tries that were repeated, or that came right, within the minute."""
    sound, shown = [each for each in punches if not each.doubt], None
    for punch in punches if len(sound) < len(punches) else ():
        if punch.doubt and not (shown and punch.repeats(shown)):
            near = (each for each in sound if abs(each.at - punch.at) <= REPEAT_SECONDS)
            if not any(x.repeats(punch) or punch.repeats(x) for x in near):
                yield (shown := punch)


def _day_of(problem: Problem, period: Period, workdays: Workdays) -> date | None:
    """The first of the period's days that it touches."""
    ends = [workdays.day_of(each.at) for each in (problem.since, problem.punch) if each]
    return max(ends[0], period.first) if period.overlaps(Period(ends[0], ends[-1])) else None


def _freeze(
    days: dict[date, Day],
    lock: Lock,
    frozen: Mapping[date, Figures],
    ledger: Ledger,
    workdays: Workdays,
) -> None:
    """Approved hours stand, whatever has arrived since. That is shown, and nothing else."""
    late = defaultdict[date, list[Problem]](list)
    for punch in ledger.punches:
        if punch.number > lock.through:
            late[workdays.day_of(punch.at)].append(Problem(Trouble.LATE, punch))
    for when in filter(lock.period.holds, {*days, *frozen, *late}):
        day, figures = days[when], frozen.get(when, Figures())
        day.problems, day.is_approved = late[when], True
        if day.figures != figures and lock.has_todays_rules:
            regular, *more = day.figures.by_rate
            would_be = f"it would be {in_hours(regular)} regular and {in_hours(sum(more))} overtime"
            day.problems.append(Problem(Trouble.CHANGED, detail=would_be))
        day.figures = figures
