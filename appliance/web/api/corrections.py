"""Changes to time cards, and the approval of a pay period. Each is a new event."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import partial

from fastapi import APIRouter
from pydantic import Field

from appliance.attendance.punches import Direction, LeaveKind, in_hours
from appliance.office.corrections import Clerk
from appliance.office.person_fields import give_payroll_id
from appliance.store import pay_periods
from appliance.web.api.common import MOST_NUMBER, Done, Given, Number, Who, Why, done
from appliance.web.api.timesheets import period_at, worker_of
from appliance.web.desk import Correcting, Desk

router = APIRouter(tags=["Corrections and approval"])


class Because(Given):
    reason: str = Field(min_length=1, description="For the journal. Name nobody in it.")


class NewPunch(Because):
    time: str = Field(examples=["2030-12-24 17:00"], description="Local; or a time, with `day`.")
    day: date | None = None
    direction: Direction
    job: str = ""
    resolves: int | None = Field(
        None, ge=1, le=MOST_NUMBER, description="Refuse unless it mends this punch's exception."
    )


class PunchChanges(Because):
    time: str | None = Field(None, description="A date and time, or just a time.")
    direction: Direction | None = None
    job: str | None = None


class NewLeave(Because):
    day: date
    kind: LeaveKind
    hours: str | float = Field(examples=["7:30", 7.5])


class PayrollId(Why):
    payroll_id: str


@router.post("/timesheets/{who}/punches", status_code=201)
def add_punch(who: Who, given: NewPunch, desk: Correcting) -> Done:
    """Add a punch that was missed."""
    uuid, day = worker_of(desk, who).uuid, str(given.day or "")
    what = given.time.strip(), given.direction, given.job.strip(), day
    with _correcting(desk, given) as clerk, ExitStack() as checks:
        if given.resolves:
            checks.enter_context(clerk.resolving(given.resolves))
        return done(clerk.add(lambda _: uuid, *what))


@router.post("/timesheets/{who}/leave", status_code=201)
def add_leave(who: Who, given: NewLeave, desk: Correcting) -> Done:
    """Add leave, a holiday's hours or back pay."""
    worker, what = worker_of(desk, who), ([str(given.day)], given.kind, str(given.hours))
    with _correcting(desk, given) as clerk:
        clerk.add_leave(lambda _: {worker.uuid: worker.id}, *what)
    return done(
        f"ID {worker.id} has {given.hours} hours of {given.kind} on {given.day:%A %Y-%m-%d}."
    )


@router.put("/timesheets/{who}/payroll-id")
def set_payroll_id(who: Who, given: PayrollId, desk: Correcting) -> Done:
    """Give someone their ID in ADP or Gusto, even after they have been removed."""
    home, worker = desk.home, worker_of(desk, who)
    give_payroll_id(home, worker.uuid, given.payroll_id.strip(), desk.act(given.reason))
    return done(f"ID {worker.id} has the payroll ID {given.payroll_id}.")


@router.patch("/punches/{number}")
def change_punch(number: Number, given: PunchChanges, desk: Correcting) -> Done:
    """Void a punch, and add another in its place."""
    job = (given.job or "") if "job" in given.model_fields_set else None
    time = given.time.strip() if given.time else None
    with _correcting(desk, given) as clerk:
        return done(clerk.change(number, time, given.direction, job))


@router.post("/punches/{number}/approval")
def approve_punch(number: Number, given: Because, desk: Correcting) -> Done:
    """Accept an unverified punch, an untrusted clock's time, or the end of an over-long shift."""
    with _correcting(desk, given) as clerk:
        what = clerk.described(number)
        clerk.approve([number])
    return done(f"Approved {what}.")


@router.post("/punches/{number}/void")
def void_punch(number: Number, given: Because, desk: Correcting) -> Done:
    """Make a punch, or leave, count for nothing. It stays in the journal."""
    with _correcting(desk, given) as clerk:
        what = clerk.described(number)
        clerk.void([number])
    return done(f"Voided {what}.")


@router.post("/periods/{day}/approval")
def approve_period(day: date, desk: Correcting, given: Why = Why()) -> Done:
    """Lock the hours of a period that has ended, and has no open exception."""
    period, act = period_at(desk, str(day)), desk.act(given.reason or "approved")
    people, total = desk.console.jobs.run(partial(pay_periods.approve, period=period, act=act))
    return done(
        f"Approved {period}. Time cards: {people:,}; hours worked: {in_hours(total.worked)}."
    )


@router.post("/periods/{day}/reopening")
def reopen_period(day: date, given: Because, desk: Correcting) -> Done:
    """Let an approved period's hours change again."""
    period = pay_periods.reopen(desk.home, day, desk.act(given.reason))
    return done(f"Reopened {period}. Whatever came after its approval counts now.")


@contextmanager
def _correcting(desk: Desk, given: Because) -> Iterator[Clerk]:
    with desk.home.database.transaction():
        yield Clerk(desk.home, desk.act(given.reason))
