"""How every report puts a day: its columns, its shifts and its exceptions."""

from collections.abc import Iterator
from datetime import date

from appliance.attendance.figures import Figures
from appliance.attendance.hours import is_paid
from appliance.attendance.problems import Problem, Trouble
from appliance.attendance.punches import MINUTE, Direction, LeaveKind, in_hours
from appliance.attendance.timecard import Day, Timecard
from appliance.attendance.workdays import Workdays

LEAVE = [each.replace("-", "_") for each in LeaveKind]
AMOUNTS = ("hours", "regular", "overtime", "double_time", *LEAVE, "rounding", "deducted")
DAY_COLUMNS = ("id", "name", "date", *AMOUNTS, "shifts", "jobs", "approved", "exceptions", "notes")
TOTAL_COLUMNS = ("id", "name", "payroll_id", *AMOUNTS, "exceptions")

Cell = str | date | int  # a number is seconds


def amounts(figures: Figures) -> list[int]:
    by_rate, leave = figures.by_rate, [figures.leave.get(kind, 0) for kind in LeaveKind]
    return [sum(by_rate), *by_rate, *leave, figures.gain, figures.deducted]


def worth_showing(total: list[int], workdays: Workdays) -> list[int]:
    """The places of the amounts that a page has room for. What rounding did is always one."""
    always = {"hours", "regular", "overtime", "rounding" if workdays.rules.round_minutes else ""}
    return [place for place, name in enumerate(AMOUNTS) if total[place] or name in always]


def remarks_on(day: Day, when: date, workdays: Workdays) -> str:
    approval = "approved" if day.is_approved else ""
    parts = (shifts_of(day, when, workdays), jobs_of(day.figures), *day.notes, approval)
    return "; ".join(filter(None, parts))


def day_rows(card: Timecard, workdays: Workdays) -> Iterator[list[Cell]]:
    for when, day in card.days.items():
        yield [
            card.worker.id,
            card.worker.name,
            when,
            *amounts(day.figures),
            shifts_of(day, when, workdays),
            jobs_of(day.figures),
            "yes" if day.is_approved else "no",
            "; ".join(described(each, when, workdays) for each in day.problems),
            "; ".join(day.notes),
        ]


def total_row(card: Timecard) -> list[Cell]:
    who, open_exceptions = card.worker, f"{len(card.problems)} open" if card.problems else ""
    return [who.id, who.name, who.payroll_id or "", *amounts(card.total), open_exceptions]


def shifts_of(day: Day, when: date, workdays: Workdays) -> str:
    parts = []
    for start, end in (stretch for shift in day.shifts for stretch in shift):
        if start.direction is Direction.BREAK:
            paid = "paid" if is_paid(start, end, workdays.rules) else "unpaid"
            parts.append(f"{(end.at - start.at) // MINUTE} min {paid}")
        else:
            parts.append(
                f"{workdays.clock_time(start.at, when)}-{workdays.clock_time(end.at, when)}"
            )
    return ", ".join(parts)


def jobs_of(figures: Figures) -> str:
    """Nothing, if all was at their usual job."""
    jobs = sorted(figures.jobs.items()) if any(figures.jobs) else []
    return ", ".join(f"{job or 'usual'}: {in_hours(sum(seconds))}" for job, seconds in jobs)


def left_unfinished(kind: str) -> str:
    remedy = "do it again, or give it up with `handgate periods approve --anyway`"
    return f"{kind} has not finished. If it is not still running, {remedy}."


def described(problem: Problem, when: date, workdays: Workdays) -> str:
    trouble, punch, since, detail = problem
    if not punch:
        return f"{trouble.title}: {detail}"
    time = workdays.clock_time(punch.at, when)
    if trouble is Trouble.NO_CLOCK:
        time = f"{workdays.local(punch.at):%Y-%m-%d %H:%M} by that clock"
    if trouble is Trouble.TOO_LONG and since:
        detail = f"{in_hours(punch.at - since.at)} hours from {workdays.clock_time(since.at, when)}"
    return ", ".join(filter(None, (f"{trouble.title}: {punch.direction} at {time}", detail)))


def remedy_for(problem: Problem) -> str:
    return problem.trouble.remedy.format(problem.punch and problem.punch.number)
