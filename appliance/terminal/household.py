"""Enrolling and removing with two buttons and no keypad."""

from appliance.access.person import Level, Person
from appliance.terminal.enrolment import (
    NO_ROOM,
    ask_consent,
    capture_distinct,
    is_full,
    not_enrolled,
    unfit,
)
from appliance.terminal.flow import Context, Flow
from appliance.terminal.founding import excuse_the_open_case
from appliance.terminal.messages import Enrol, EnrolButton, Make, Remove, Show
from appliance.terminal.placing import await_lift
from appliance.terminal.prompts import Prompt
from appliance.terminal.proof import identify
from appliance.terminal.staff import holds, sign_in


def administer(context: Context) -> Flow[Show | None]:
    proof = yield from identify(context, "An administrator's")
    if isinstance(staff := (yield from sign_in(context, proof, Level.ADMINISTRATOR)), Show):
        return staff
    yield from excuse_the_open_case(context, staff)
    if not (yield from await_lift(context, staff.uuid, Show(Prompt.LIFT))):
        return None
    answer = yield from ask_consent(context, EnrolButton)
    if isinstance(answer, EnrolButton):
        return (yield from _remove(context, staff))
    return (yield from _enrol(context, staff)) if answer else None


def _enrol(context: Context, staff: Person) -> Flow[Show]:
    person = Person(context.people.unused_number())
    if trouble := (yield from unfit(context, staff.uuid)):
        return trouble
    if is_full(context):
        return (yield from not_enrolled(person, staff.uuid, NO_ROOM))
    if isinstance(taken := (yield from capture_distinct(context, person, staff.uuid)), Show):
        return taken
    if not holds(context, staff, Level.ADMINISTRATOR):
        return (yield from not_enrolled(person, staff.uuid, "No authority"))
    yield Make(Enrol(person, taken.template), staff.uuid)
    return taken.answer(person)


def _remove(context: Context, staff: Person) -> Flow[Show]:
    if isinstance(proof := (yield from identify(context, "The one to remove")), Show):
        return proof
    if proof.person.uuid == staff.uuid or not holds(context, staff, Level.ADMINISTRATOR):
        return Show(Prompt.NOT_DONE, "Not yourself")
    yield Make(Remove(proof.person.uuid), staff.uuid)
    return Show(Prompt.DONE, f"Removed {proof.person.id}")
