"""The menu's items that correct a time card. Nobody corrects their own."""

from datetime import date, datetime, time

from appliance.attendance.ledger import Ledger, moment_of
from appliance.attendance.punches import DAY, MINUTE, Direction, Leave, LeaveKind, Punch
from appliance.attendance.timecard import unverified
from appliance.attendance.workdays import YEARS
from appliance.terminal.flow import Flow
from appliance.terminal.messages import AddToCard, Review, Show
from appliance.terminal.staff import NotDoneError, Session

REVIEWED_DAYS = 45


def review(session: Session) -> Flow[Show]:
    """Someone's oldest unverified punch."""
    person, now = (yield from session.someone()), _now(session)
    cards, workdays = session.context.timecards, session.context.timecards.workdays
    ledger = cards.ledger(person.uuid, now - REVIEWED_DAYS * DAY, now + 1)
    waiting = (x for x in unverified(ledger.punches) if not cards.lock_on(person.uuid, x))
    if not (punch := next(waiting, None)):
        raise NotDoneError("None is unverified")
    what = f"{punch.direction.capitalize()} {workdays.local(punch.at):%a %d %b %H:%M}"
    answer = yield from session.number(f"{what}. 1 approve, 0 void", range(2))
    return (yield from session.make(Review(punch.number, bool(answer))))


def add_punch(session: Session) -> Flow[Show]:
    person, workdays = (yield from session.someone()), session.context.timecards.workdays
    day = yield from _day(session)
    try:
        typed = yield from session.digits("Time, as 1730")
        when = time.fromisoformat(typed if len(typed) == len("1730") else "")
    except ValueError as error:
        raise NotDoneError("That is not a time") from error
    local = datetime.combine(day, when, workdays.zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise NotDoneError("The clocks changed then: use the shell")
    number = yield from session.number("1 in, 2 out, 3 break", range(1, 4))
    punch = Punch(int(local.timestamp()), [*Direction][number - 1])
    if punch.at > _now(session):
        raise NotDoneError("That is still to come")
    yield from session.confirm(f"{person.id} {punch.direction} {local:%a %d %b %H:%M}?")
    if _open_card(session, person.uuid, punch).repeated_by(punch):
        raise NotDoneError("They have that punch")
    return (yield from session.make(AddToCard(person.uuid, punch)))


def add_leave(session: Session) -> Flow[Show]:
    person = yield from session.someone()
    day = yield from _day(session)
    number = yield from session.number("1 vacation, 2 sick, 3 holiday", range(1, 4))
    kind = [*LeaveKind][number - 1]
    hours, minutes = divmod((yield from session.number("Length, as 0730", range(100, 2401))), 100)
    if minutes > 59:
        raise NotDoneError("That is not hours and minutes")
    yield from session.confirm(f"{person.id} {kind} {hours}:{minutes:02} on {day:%a %d %b}?")
    leave = Leave(day, kind, (60 * hours + minutes) * MINUTE)
    if _open_card(session, person.uuid, leave).leave_on(day):
        raise NotDoneError("They have leave that day")
    return (yield from session.make(AddToCard(person.uuid, leave)))


def _now(session: Session) -> int:
    if not (now := session.context.now()).trusted:
        raise NotDoneError("The clock is not set")
    return now.at


def _day(session: Session) -> Flow[date]:
    if (day := (yield from session.day())).year not in YEARS:
        raise NotDoneError("That is not a date")
    return day


def _open_card(session: Session, person: str, entry: Punch | Leave) -> Ledger:
    """The store refuses too, but the display could then say only "Out of order"."""
    cards = session.context.timecards
    if cards.lock_on(person, entry):
        raise NotDoneError("That period is approved")
    return cards.ledger(person, moment_of(entry) - DAY, moment_of(entry) + DAY)
