"""Time cards and their exceptions, a pay period at a time."""

from bisect import bisect_left
from datetime import date, datetime
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.attendance import wording
from appliance.attendance.figures import Figures
from appliance.attendance.problems import Action, Problem
from appliance.attendance.punches import DAY, HOUR, Direction, Punch
from appliance.attendance.timecard import Timecard, Worker
from appliance.attendance.workdays import Period, Workdays
from appliance.office.selection import day_in_period
from appliance.store.timebook import Timebook
from appliance.web.api.common import PAGE, After, Who, check_cursor
from appliance.web.desk import Desk, Reviewing

NEIGHBOURS = 2
MOST_READ = 500  # people for one answer, so that it costs the same at any site

InPeriod = Annotated[str, Query(max_length=40, description="A day in a pay period, this or last.")]
Hours = dict[str, float]

router = APIRouter(prefix="/timesheets", tags=["Timesheets"])


class PeriodShown(BaseModel):
    first: date
    last: date
    approved: bool
    has_ended: bool


class PunchShown(BaseModel):
    number: int
    time: datetime
    direction: Direction
    job: str
    doubt: str


class LeaveShown(BaseModel):
    number: int
    day: date
    kind: str
    hours: float


class Trouble(BaseModel):
    day: date
    kind: str
    description: str
    punch: PunchShown | None
    around: list[PunchShown] = Field(description="It, and the punches next to it.")
    remedies: list[Action]
    missing: Direction = Field(description="What to add, most likely.")


class Summary(BaseModel):
    uuid: str
    id: str
    name: str
    payroll_id: str | None
    hours: Hours
    on_shift: bool
    exceptions: list[Trouble]


class DayShown(BaseModel):
    day: date
    hours: Hours
    remarks: str


class Card(Summary):
    period: PeriodShown
    removed: bool
    days: list[DayShown]
    punches: list[PunchShown]
    leave: list[LeaveShown]


class Timesheet(BaseModel):
    period: PeriodShown
    cards: list[Summary]
    late: dict[date, int] = Field(description="Punches that came after approval, by its first day.")
    next: str | None = Field(description="Follow it until it is null: a page may be short.")


@router.get("")
def list_timecards(
    desk: Reviewing, period: InPeriod = "this", only_exceptions: bool = False, after: After = None
) -> Timesheet:
    """Each person's hours and open exceptions, fifty people at a time."""
    book, days = desk.home.timebook, period_at(desk, period)
    check_cursor(desk, after)
    workers = book.workers(after, MOST_READ + 1)
    cards = book.timecards(days, desk.console.now().at, workers[:MOST_READ])
    found = list(islice((x for x in cards if x.problems or not only_exceptions), PAGE))
    reached = (
        found[-1].worker if len(found) == PAGE else workers[:MOST_READ][-1] if workers else None
    )
    return Timesheet(
        period=_period(desk, days),
        cards=[_summary(each, book) for each in found],
        late={each.first: count for each, count in book.late().items()},
        next=reached.uuid if reached and reached != workers[-1] else None,
    )


@router.get("/{who}")
def show_timecard(who: Who, desk: Reviewing, period: InPeriod = "this") -> Card:
    """One person's days, punches and leave. A UUID finds someone who has been removed."""
    book, days, worker = desk.home.timebook, period_at(desk, period), worker_of(desk, who)
    workdays = book.workdays
    card = next(book.timecards(days, desk.console.now().at, [worker]), Timecard(worker))
    since, before = workdays.bounds(days)
    ledger = book.ledger(worker.uuid, since - DAY, before + 2 * DAY)
    return Card(
        **dict(_summary(card, book)),
        period=_period(desk, days),
        removed=not desk.home.people.with_uuid(worker.uuid),
        days=[
            DayShown(
                day=when, hours=_hours(x.figures), remarks=wording.remarks_on(x, when, workdays)
            )
            for when, x in card.days.items()
        ],
        punches=[
            _punch(x, workdays) for x in ledger.between(since, max(before, card.last_out + 1))
        ],
        leave=[
            LeaveShown(number=x.number, day=x.day, kind=x.kind, hours=round(x.seconds / HOUR, 4))
            for x in ledger.leave
            if days.holds(x.day)
        ],
    )


def period_at(desk: Desk, text: str) -> Period:
    book = desk.home.timebook
    return book.period_of(day_in_period(text, book, desk.console.now().at))


def worker_of(desk: Desk, who: str) -> Worker:
    holder = desk.home.people.with_id(who)
    return desk.home.timebook.worker(holder.uuid if holder else who)


def _period(desk: Desk, period: Period) -> PeriodShown:
    book = desk.home.timebook
    approved = any(each.period == period for each in book.locks())
    has_ended = desk.console.now().at >= book.workdays.bounds(period)[1]
    return PeriodShown(first=period.first, last=period.last, approved=approved, has_ended=has_ended)


def _summary(card: Timecard, book: Timebook) -> Summary:
    return Summary(
        **card.worker._asdict(),
        hours=_hours(card.total),
        on_shift=bool(card.open),
        exceptions=[_trouble(book, card.worker, when, each) for when, each in card.problems],
    )


def _trouble(book: Timebook, worker: Worker, when: date, problem: Problem) -> Trouble:
    workdays, around = book.workdays, list[Punch]()
    if punch := problem.punch:
        near = book.ledger(worker.uuid, punch.at - DAY, punch.at + DAY).punches
        place = bisect_left(near, punch.at, key=lambda each: each.at)
        around = near[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1]
    return Trouble(
        day=when,
        kind=problem.trouble.title,
        description=wording.described(problem, when, workdays),
        punch=_punch(problem.punch, workdays) if problem.punch else None,
        around=[_punch(each, workdays) for each in around],
        remedies=problem.trouble.actions,
        missing=problem.trouble.missing,
    )


def _punch(punch: Punch, workdays: Workdays) -> PunchShown:
    return PunchShown.model_validate(punch._asdict() | {"time": workdays.local(punch.at)})


def _hours(figures: Figures) -> Hours:
    seconds = zip(wording.AMOUNTS, wording.amounts(figures), strict=True)
    return {name: round(each / HOUR, 4) for name, each in seconds}
