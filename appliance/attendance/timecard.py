"""One person's days over a period: their hours, and what is wrong with them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from appliance.attendance.approvals import Approval, Approvals, Lock
from appliance.attendance.figures import Figures, total_of
from appliance.attendance.hours import Shift, figures_by_day, pieces_of, shifts
from appliance.attendance.ledger import Ledger
from appliance.attendance.pairing import Pairing
from appliance.attendance.problems import Problem, Trouble
from appliance.attendance.punches import HOUR, REPEAT_SECONDS, Punch, in_hours
from appliance.attendance.scope import Part, Scope
from appliance.attendance.workdays import Period, Workdays


class Worker(NamedTuple):
    uuid: str
    id: str  # empty once they have been forgotten, like the next two
    name: str
    payroll_id: str | None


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
    days: dict[date, Day] = field(default_factory=dict)  # in order; only those with something
    open: Punch | None = None  # if a shift that began in the period is still going on
    paid: range = range(0)  # from its first paid moment to its last
    last_out: int = 0  # of the shift that has that last moment

    @property
    def total(self) -> Figures:
        return total_of(day.figures for day in self.days.values())

    @property
    def problems(self) -> list[tuple[date, Problem]]:
        return [(when, each) for when, day in self.days.items() for each in day.problems]


def timecard(
    worker: Worker, ledger: Ledger, scope: Scope, now: int, approved: Mapping[Lock, Approval]
) -> Timecard:
    card, days = Timecard(worker), defaultdict[date, Day](Day)
    for part in scope.parts:
        approvals = Approvals([approved[each] for each in part.near], part.lock, part.workdays)
        reckoned = _reckon(card, ledger, part, approvals, now)
        if part.lock:
            _freeze(reckoned, approved[part.lock].days)
        days.update(each for each in reckoned.items() if part.period.holds(each[0]))
    for punch in ledger.unplaced:  # it could belong to any period, so each shows it
        when = scope.period.nearest(scope.workdays.day_of(punch.at))
        days[when].problems.append(Problem(Trouble.NO_CLOCK, punch, detail=punch.doubt))
    card.days = dict(sorted(days.items()))
    return card


def _reckon(
    card: Timecard, ledger: Ledger, part: Part, approvals: Approvals, now: int
) -> defaultdict[date, Day]:
    """The part's days, and some round them. It also sets the card's other fields."""
    days, workdays, period = defaultdict[date, Day](Day), part.workdays, part.period
    punches = ledger.between(*part.window)
    if late := approvals.late(punches):
        punches = [each for each in punches if each not in late]
    pairing = Pairing([x for x in punches if not x.doubt], workdays.rules, ledger.allowed)
    worked = list(shifts(pairing.stretches, workdays))
    pieces = list(approvals.owed(pieces_of(worked, workdays, approvals.cuts)))
    paid_leave = ledger.paid_leave
    leave = (each for each in paid_leave if period.holds(each.day))
    for when, figures in figures_by_day(pieces, leave, workdays, approvals.other_days).items():
        days[when].figures = figures
    for when, shift in _shown(worked, approvals) if part.near else worked:
        days[when].shifts.append(shift)
        days[when].notes += _clock_change(shift, workdays)
    for each in sorted({*ledger.leave}.difference(paid_leave)):
        days[each.day].notes.append(f"{each.kind} leave was added twice; the longer is paid")
    for punch in pairing.corrected:
        note = f"{punch.direction} at {workdays.clock_time(punch.at)} corrects the key before it"
        days[approvals.day_of(punch.at)].notes.append(note)
    for problem in (
        *pairing.problems_by(now),
        *(Problem(Trouble.UNVERIFIED, x, detail=x.doubt) for x in unverified(punches)),
        *(Problem(Trouble.LATE, x, detail=f"for {late[x].period}") for x in sorted(late)),
    ):
        if touched := _day_of(problem, period, approvals):
            days[touched].problems.append(problem)
    if pairing.is_on_shift(now) and period.holds(began := approvals.day_of(pairing.began)):
        days[began].notes.append("still on shift")
        card.open = pairing.open
    if paid := [each for each in pieces if period.holds(each.day)]:
        card.paid = range(card.paid.start if card.paid else paid[0].start, paid[-1].end)
        card.last_out = max(x[-1].end.at for _, x in worked if x[0].start.at <= paid[-1].start)
    return days


def _shown(worked: list[tuple[date, Shift]], approvals: Approvals) -> Iterator[tuple[date, Shift]]:
    """A shift may have gone on after its first stretches were approved."""
    for day, shift in worked:
        days = [approvals.day_for(day, each.start.at) for each in shift]
        for when in filter(None, dict.fromkeys(days)):
            yield when, [each for each, its in zip(shift, days, strict=True) if its == when]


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
            if not any(x.direction is punch.direction and x.job == punch.job for x in near):
                yield (shown := punch)


def _day_of(problem: Problem, period: Period, approvals: Approvals) -> date | None:
    """The first of the period's days that it touches."""
    punches = [each for each in (problem.since, problem.punch) if each]
    if problem.since and approvals.were_paid_elsewhere(*punches):  # too long only by newer rules
        return None
    touched = Period(approvals.day_of(punches[0].at), approvals.day_of(punches[-1].at))
    return period.nearest(touched.first) if period.overlaps(touched) else None


def _freeze(days: defaultdict[date, Day], frozen: Mapping[date, Figures]) -> None:
    """Approved hours stand, whatever has happened since."""
    for when in {*days, *frozen}:
        day, figures = days[when], frozen.get(when, Figures())
        if day.figures != figures:
            regular, *more = day.figures.by_rate
            would_be = f"it would be {in_hours(regular)} regular and {in_hours(sum(more))} overtime"
            day.problems.append(Problem(Trouble.CHANGED, detail=would_be))
        day.figures, day.is_approved = figures, True
