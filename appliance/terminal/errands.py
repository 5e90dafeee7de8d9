"""What the terminal does for the console. Whoever asked may be nowhere near it."""

from dataclasses import replace

from appliance.access.console_code import new_code
from appliance.access.person import Level, Person
from appliance.terminal.enrolment import (
    NO_ROOM,
    ask_consent,
    capture_distinct,
    is_full,
    not_enrolled,
    unfit,
)
from appliance.terminal.entry import WALK_SECONDS, read_digits
from appliance.terminal.flow import Context, Flow, Wait
from appliance.terminal.messages import ConsoleCode, Enrol, Errand, Key, Make, Show, Watch
from appliance.terminal.placing import take_placement
from appliance.terminal.prompts import GIVEN_UP, Prompt
from appliance.terminal.staff import Session


def run(context: Context, errand: Errand) -> Flow[Show]:
    if errand.person:
        return (yield from _enrol(context, errand, errand.person))
    placement = yield from take_placement(context, None, "For practice")
    if isinstance(placement, str):
        return Show(Prompt.GAVE_UP, placement)
    return Show(Prompt.MEASURED, placement.advice or "Well placed")


def show_console_code(session: Session) -> Flow[Show]:
    """An item of the menu."""
    yield from session.make(ConsoleCode(code := new_code()))
    yield Show(Prompt.CONSOLE_CODE, code)
    yield Wait((Key,), WALK_SECONDS)
    return Show(Prompt.DONE)


def _enrol(context: Context, errand: Errand, was: Person) -> Flow[Show]:
    by, person = errand.by, replace(was, hand=errand.hand)
    if trouble := (yield from unfit(context, by)):
        return trouble
    if is_full(context) and not context.templates.has(person.uuid):
        return (yield from not_enrolled(person, by, NO_ROOM))
    if errand.code:  # or whoever came to the door next could be enrolled under this ID
        yield Watch.BOARD
        if (typed := (yield from read_digits(context, Prompt.ENROLMENT_CODE))) != errand.code:
            return (
                yield from not_enrolled(
                    person, by, "Wrong code: start again" if typed else GIVEN_UP
                )
            )
    if not (yield from ask_consent(context)):
        return (yield from not_enrolled(person, by, "Consent was not given"))
    if isinstance(taken := (yield from capture_distinct(context, person, by)), Show):
        return taken
    if context.people.with_uuid(was.uuid) != was:
        return (yield from not_enrolled(person, by, "Their details were changed meanwhile"))
    # The inside button must not stay open to anyone once the unit has an administrator.
    is_founding = person.level is Level.ADMINISTRATOR and context.is_invited()
    person = replace(person, pin=taken.pin or person.pin)
    yield Make(Enrol(person, taken.template, taken.resembles, is_founding), by, (was,))
    return taken.answer(person)
