"""The journal, a page at a time."""

from datetime import date, datetime, time
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.access.records import Detail, Outcome
from appliance.access.roles import Scope
from appliance.attendance.workdays import ONE_DAY
from appliance.office.lines import Lines
from appliance.office.selection import uuids_with
from appliance.store.journal import Entry, Wanted
from appliance.web.api.common import MOST_NUMBER, PAGE, Given
from appliance.web.desk import Desk, Reading

# What these say, such as that leave was for sickness, is for those who see timesheets.
OF_PAY = {
    *(Outcome.PUNCH_ADDED, Outcome.PUNCH_APPROVED, Outcome.PUNCH_IMPORTED, Outcome.PUNCH_PLACED),
    *(Outcome.LEAVE, Outcome.VOIDED, Outcome.HOURS_APPROVED),
    *(Outcome.PAY_PERIOD_APPROVED, Outcome.PAY_PERIOD_REOPENED),
}

router = APIRouter(tags=["Events"])


class Asked(Given):
    person: str | None = Field(default=None, max_length=40, description="A UUID, or an ID.")
    outcome: list[Outcome] = Field(default=[], max_length=len(Outcome))
    door: str | None = Field(default=None, max_length=40, description="Of a site.")
    before: int | None = Field(default=None, ge=0, le=MOST_NUMBER, description="A sequence number.")
    day: date | None = Field(
        default=None, ge=date(1971, 1, 1), le=date(9000, 1, 1), description="Start from its end."
    )
    after: int | None = Field(
        default=None, ge=0, le=MOST_NUMBER, description="Oldest first, after this."
    )
    limit: int = Field(default=PAGE, ge=1, le=1000)


class Event(BaseModel):
    sequence: int = Field(description="In this terminal's journal.")
    key: str = Field(description="The same at each of a site's terminals, and in each link.")
    door: str | None
    time: datetime
    clock_trusted: bool
    outcome: Outcome
    person: str | None
    id: str | None
    name: str | None
    by: str | None
    details: dict[str, bool | int | Detail]


class Events(BaseModel):
    events: list[Event]
    next: int | None = Field(description="For `before`; or for `after`, if that was given.")


@router.get("/events")
def list_events(asked: Annotated[Asked, Query()], desk: Reading) -> Events:
    """The newest events first; or, with `after`, in order, for a program that follows them."""
    journal, lines = desk.home.journal, Lines(desk.home)
    wanted = Wanted(
        uuids_with(desk.home, [asked.person.strip()] if asked.person else []), asked.outcome
    )
    wanted = wanted._replace(doors=desk.home.doors.in_journal(asked.door) if asked.door else ())
    start = MOST_NUMBER if asked.before is None else asked.before
    if asked.day:
        end = datetime.combine(asked.day + ONE_DAY, time(), lines.zone)
        start = min(start, journal.last_before(end) + 1)
    start = start if asked.after is None else asked.after
    entries = journal.page(wanted, start, asked.limit + 1, backwards=asked.after is None)
    following = entries[asked.limit - 1].sequence if len(entries) > asked.limit else None
    return Events(events=[event_of(desk, lines, x) for x in entries[: asked.limit]], next=following)


def event_of(desk: Desk, lines: Lines, entry: Entry) -> Event:
    line, record = lines.of(entry), entry.record
    is_private = record.outcome in OF_PAY and not desk.may(Scope.HOURS)
    details = {} if is_private else lines.details_of(entry, desk.may(Scope.AUTHORITY))
    name = lines.name_of(record.person)
    return Event.model_validate(line | {"person": record.person, "name": name, "details": details})
