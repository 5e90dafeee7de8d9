"""Who may change things at the terminal."""

from dataclasses import dataclass
from datetime import date

from appliance.access.person import Level, Person
from appliance.access.records import Outcome
from appliance.terminal.entry import confirm, read_digits, read_id
from appliance.terminal.flow import Context, Flow
from appliance.terminal.messages import Change, Make, Show
from appliance.terminal.prompts import GIVEN_UP, Prompt
from appliance.terminal.proof import Proof, holder_of
from appliance.terminal.visit import refuse


class NotDoneError(Exception):
    """Ends a menu's item with nothing changed. The message is for the display."""


class NotAllowedError(NotDoneError):
    """For want of authority, which is journalled."""


def sign_in(context: Context, proof: Proof | Show, least: Level) -> Flow[Person | Show]:
    if isinstance(proof, Show):
        return proof
    if invalidity := context.rules.invalidity(proof.person, context.now()):
        return (yield from refuse(proof, invalidity))
    if proof.person.level < least:
        return (yield from refuse(proof, "no authority"))
    yield proof.judged(Outcome.SIGNED_IN)
    return proof.person


def holds(context: Context, staff: Person, least: Level) -> bool:
    """Still: authority can be taken away while they stand there."""
    now = context.people.with_uuid(staff.uuid)
    return bool(now and now.level >= least and not context.rules.invalidity(now, context.now()))


@dataclass(frozen=True)
class Session:
    """Someone at work on one of the menu's items. A step that is given up ends the item."""

    context: Context
    staff: Person
    level: Level  # that the item takes

    def digits(self, question: str) -> Flow[str]:
        if (typed := (yield from read_digits(self.context, Prompt.QUESTION, question))) is None:
            raise NotDoneError(GIVEN_UP)
        return typed

    def number(self, question: str, allowed: range) -> Flow[int]:
        if not (typed := (yield from self.digits(question))) or int(typed) not in allowed:
            raise NotDoneError(f"It must be {allowed[0]} to {allowed[-1]}")
        return int(typed)

    def day(self) -> Flow[date]:
        try:
            return date.fromisoformat((yield from self.digits("Date, as 20301225")))
        except ValueError as error:
            raise NotDoneError("That is not a date") from error

    def someone(self, may_be_new: bool = False, may_be_self: bool = False) -> Flow[Person]:
        """By ID or card."""
        if (given := (yield from read_id(self.context, Prompt.WHOSE_ID))) is None:
            raise NotDoneError(GIVEN_UP)
        if not (person := holder_of(self.context, given)):
            if isinstance(given, str) and may_be_new:
                return Person(given)
            raise NotDoneError("No such ID" if isinstance(given, str) else "Nobody has that card")
        if person.uuid == self.staff.uuid and not may_be_self:
            raise NotDoneError("Not yourself")
        return person

    def confirm(self, question: str) -> Flow[None]:
        if not (yield from confirm(self.context, question)):
            raise NotDoneError(GIVEN_UP)

    def make(self, change: Change, was: Person | None = None) -> Flow[Show]:
        staff = self.context.people.with_uuid(self.staff.uuid)
        if not (staff and holds(self.context, staff, self.level)):
            raise NotAllowedError("No authority")
        yield Make(change, staff.uuid, (staff, was) if was else (staff,))
        return Show(Prompt.DONE)
