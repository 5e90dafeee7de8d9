"""The menu's items that concern the door."""

from appliance.access.records import Outcome, Record
from appliance.access.schedules import DAYS, Schedule, read_hours
from appliance.errors import HandgateError
from appliance.terminal.flow import Flow
from appliance.terminal.messages import MarkDay, Show
from appliance.terminal.staff import NotDoneError, Session

MOST_SPANS = 8


def lock_down(session: Session) -> Flow[Show]:
    yield from session.confirm("Lock down?")
    return (yield from session.make(Record(Outcome.LOCKDOWN)))


def clear(session: Session) -> Flow[Show]:
    yield from session.confirm("End lockdown and tamper?")
    return (yield from session.make(Record(Outcome.ALL_CLEAR)))


def set_hours(session: Session) -> Flow[Show]:
    """Of a schedule whose name is a number."""
    name = str((yield from session.number("Schedule", range(1, 1000))))
    if old := session.context.calendar.schedule(name):
        yield from session.confirm(f"Replace schedule {name}?")
    parts: list[str] = []
    while len(parts) < MOST_SPANS:
        if not (days := (yield from session.digits("Days, 1 Mon to 7 Sun, 8 holidays"))):
            break
        times = yield from session.digits("From and to, as 08001730")
        if set(days) & {"0", "9"} or len(times) != len("08001730"):
            raise NotDoneError("Days are 1 to 8, and the times 8 digits")
        parts.append(f"{' '.join(DAYS[int(day) - 1] for day in days)} {times[:4]}-{times[4:]}")
    try:
        spans = read_hours(", ".join(parts) or "never")
    except HandgateError as error:
        raise NotDoneError("Those are not times") from error
    unlocks = yield from session.number("Door unlocked then? 1 yes, 0 no", range(2))
    return (yield from session.make(Schedule(name, spans, bool(unlocks), bool(old and old.rings))))


def mark_holiday(session: Session) -> Flow[Show]:
    day = yield from session.day()
    was_one = session.context.calendar.is_holiday(day)
    yield from session.confirm(f"Make {day} {'an ordinary day' if was_one else 'a holiday'}?")
    return (yield from session.make(MarkDay(day, not was_one)))
