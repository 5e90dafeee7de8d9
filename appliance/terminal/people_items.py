"""The menu's items that concern one person."""

from dataclasses import replace
from typing import Any

from appliance.access.person import THRESHOLDS, Entry, Level, Person, Side
from appliance.access.wiegand import Card
from appliance.errors import HandgateError
from appliance.terminal.enrolment import ask_consent, capture, not_enrolled, unfit
from appliance.terminal.entry import read_new_pin
from appliance.terminal.flow import Flow, Wait
from appliance.terminal.messages import ENTER, EndLockout, Enrol, Key, Remove, Show
from appliance.terminal.prompts import GIVEN_UP, Prompt
from appliance.terminal.staff import NotAllowedError, NotDoneError, Session


def enrol(session: Session, is_other_hand: bool = False) -> Flow[Show]:
    context, by = session.context, session.staff.uuid
    if trouble := (yield from unfit(context, by)):
        return trouble
    person = yield from _whom(session, may_be_new=True, may_be_self=True)
    if context.templates.has(person.uuid):
        yield from session.confirm(f"Replace {person.id}?")
    changes: dict[str, Any] = {}
    if is_other_hand:
        changes["hand"] = Side.LEFT if person.hand is Side.RIGHT else Side.RIGHT
    if person.entry is Entry.CARD_AND_PIN:
        changes["entry"] = Entry.HAND_AND_PIN
    if not (yield from ask_consent(context)):
        return (yield from not_enrolled(person, by, "No consent"))
    if isinstance(taken := (yield from capture(context, replace(person, **changes), by)), Show):
        return taken
    was = context.people.with_uuid(person.uuid)
    person = _changed(session, person, **changes | ({"pin": taken.pin} if taken.pin else {}))
    yield from session.make(Enrol(person, taken.template, taken.resembles), was)
    return taken.answer(person)


def enrol_other_hand(session: Session) -> Flow[Show]:
    return enrol(session, is_other_hand=True)


def enrol_without_a_hand(session: Session) -> Flow[Show]:
    person = yield from _whom(session, may_be_new=True)
    if session.context.templates.has(person.uuid):
        yield from session.confirm(f"Destroy the template of {person.id}?")
    card = person.card or (yield from _card(session))
    pin = yield from _pin(session, person)
    return (yield from _save(session, person, card=card, pin=pin, entry=Entry.CARD_AND_PIN))


def remove(session: Session) -> Flow[Show]:
    person = yield from _whom(session)
    yield from session.confirm(f"Remove {person.id}?")
    return (yield from session.make(Remove(_changed(session, person).uuid)))


def set_pin(session: Session) -> Flow[Show]:
    person = yield from _whom(session, may_be_self=True)
    entry = person.entry
    if entry is not Entry.CARD_AND_PIN:
        at_the_door = yield from session.number("At the door? 1 yes, 0 no", range(2))
        entry = Entry.HAND_AND_PIN if at_the_door else Entry.HAND
    is_needed = entry is not Entry.HAND or person.level > Level.USER
    pin = (yield from _pin(session, person)) if is_needed else None
    return (yield from _save(session, person, entry=entry, pin=pin))


def give_card(session: Session) -> Flow[Show]:
    person = yield from _whom(session, may_be_self=True)
    return (yield from _save(session, person, card=(yield from _card(session))))


def give_schedule(session: Session) -> Flow[Show]:
    person = yield from _whom(session)
    number = yield from session.number("Schedule, or 0 for any time", range(1000))
    if number and not session.context.calendar.schedule(str(number)):
        raise NotDoneError(f"No schedule {number}")
    return (yield from _save(session, person, schedule=str(number) if number else None))


def disable(session: Session) -> Flow[Show]:
    person = yield from _whom(session)
    yield from session.confirm(f"{'Disable' if person.enabled else 'Enable'} {person.id}?")
    return (yield from _save(session, person, enabled=not person.enabled))


def set_threshold(session: Session) -> Flow[Show]:
    person = yield from _whom(session, may_be_self=True)
    question = f"Now {person.threshold}%. {THRESHOLDS[0]} to {THRESHOLDS[-1]}"
    threshold = yield from session.number(question, THRESHOLDS)
    return (yield from _save(session, person, threshold=threshold))


def set_level(session: Session) -> Flow[Show]:
    person = yield from _whom(session)
    question = f"Is {person.level}. New level, 0 to 3"
    level = Level((yield from session.number(question, range(len(Level)))))
    pin = (yield from _pin(session, person)) if level and not person.pin else person.pin
    return (yield from _save(session, person, level=level, pin=pin))


def end_lockout(session: Session) -> Flow[Show]:
    person = yield from session.someone(may_be_self=True)
    return (yield from session.make(EndLockout(person.id, person.uuid)))


def _whom(session: Session, may_be_new: bool = False, may_be_self: bool = False) -> Flow[Person]:
    """Nobody can remove or demote themselves, so the last administrator always remains."""
    return _changed(session, (yield from session.someone(may_be_new, may_be_self)))


def _changed(session: Session, person: Person, **changes: Any) -> Person:
    """From what is stored by now, so that nothing done meanwhile is undone."""
    people, staff = session.context.people, session.staff
    person = people.with_uuid(person.uuid) or person
    if person.uuid != staff.uuid and Level.ADMINISTRATOR > staff.level <= person.level:
        raise NotAllowedError("Only an administrator may")
    try:
        people.check(person := replace(person, **changes))
    except HandgateError as error:
        raise NotDoneError(str(error)) from error
    return person


def _save(session: Session, person: Person, **changes: Any) -> Flow[Show]:
    was = session.context.people.with_uuid(person.uuid)
    return session.make(_changed(session, person, **changes), was)


def _pin(session: Session, person: Person) -> Flow[bytes]:
    if (typed := (yield from read_new_pin(session.context))) is None:
        raise NotDoneError("No PIN")
    return session.context.people.pin_digest(person.uuid, typed)


def _card(session: Session) -> Flow[str | None]:
    yield Show(Prompt.SHOW_CARD, "# for none")
    event = yield Wait((Card, Key), session.context.settings.visit.menu_seconds)
    if isinstance(event, Card):
        holder = session.context.people.with_card(event)
        return holder.card if holder else event.names[0]
    if event != Key(ENTER):
        raise NotDoneError(GIVEN_UP)
    return None
