"""Someone at the time clock. However the attempt ends, short of `*`, a punch is kept."""

import textwrap
from dataclasses import replace

from appliance.access.records import Outcome, Record
from appliance.access.rules import Refusal
from appliance.access.wiegand import Card
from appliance.attendance.bursts import repeated_by
from appliance.attendance.ledger import Ledger, key_details
from appliance.attendance.presence import Guess, is_on_break, next_direction
from appliance.attendance.punches import HOUR, MINUTE, Direction, Punch
from appliance.attendance.so_far import hours_so_far, recent_window
from appliance.terminal.entry import read_digits
from appliance.terminal.flow import Context, Flow, Owe, Wait
from appliance.terminal.messages import ENTER, Keep, Key, PunchKey, Show, Watch
from appliance.terminal.prompts import GIVEN_UP, Prompt
from appliance.terminal.proof import Proof, holder_of, prove
from appliance.terminal.visit import learn_from, let_in, read_claim, visit_by_hand_alone

IN, OUT, BREAK, TRANSFER = Direction
DIGITS = {str(number): each for number, each in enumerate(Direction, 1)}
CHOICES = "1 in, 2 out\n3 break, 4 transfer"
PUNCHED = {
    IN: Prompt.PUNCHED_IN,
    OUT: Prompt.PUNCHED_OUT,
    BREAK: Prompt.ON_BREAK,
    TRANSFER: Prompt.TRANSFERRED,
}
KEPT, NOT_KEPT = "Punch kept for approval", "Punch not saved yet: tell a supervisor"
NAME_LENGTH = 24  # so that the hours have room
_UNEXPLAINED = "unverified"  # until the answer on the display says why
_DOUBTS = {Prompt.FAULT: "out of order", Prompt.NOT_DONE: "no direction was chosen"}


def choose(context: Context) -> Flow[Show | None]:
    """After `#`. Another leaves the direction to the terminal, unless it asks for a hand alone."""
    yield Show(Prompt.WHICH_PUNCH, CHOICES)
    match (yield Wait((Key, PunchKey, Card), context.settings.visit.key_seconds)):
        case Key(key) if key in DIGITS:
            return (yield from punch(context, DIGITS[key]))
        case PunchKey(direction):
            return (yield from punch(context, direction))
        case Card() as card:
            return (yield from punch(context, None, card))
        case Key(key) if key == ENTER and context.settings.takes_a_hand_alone:
            return (yield from visit_by_hand_alone(context))
        case Key(key) if key == ENTER:
            return (yield from punch(context, None))
        case Key():
            return Show(Prompt.NOT_DONE, "That is not 1 to 4")
    return None


def punch(context: Context, chosen: Direction | None, first: str | Card = "") -> Flow[Show | None]:
    job, jobs = "", context.settings.attendance.jobs
    if chosen is TRANSFER:
        if (typed := (yield from read_digits(context, Prompt.JOB))) is None:
            return None
        if (job := typed) and jobs and job not in jobs:
            return Show(Prompt.NOT_DONE, f"No job {job}")
    if (given := (yield from read_claim(context, first))) is None:
        return None
    person = context.people.meant_by(given) if isinstance(given, str) else holder_of(context, given)
    uuid = person.uuid if person else None
    yield _owe(uuid, chosen or IN, job)  # in case their card cannot be read
    guess = _guess(context, _ledger(context, uuid), chosen)
    yield _owe(uuid, guess.direction, job)
    if isinstance(proof := (yield from prove(context, given)), Show):
        return proof
    direction = guess.direction if guess.is_safe else (yield from _ask(context))
    if direction is None:
        yield proof.judged(Outcome.ABANDONED, reason=_DOUBTS[Prompt.NOT_DONE])
        return Show(Prompt.NOT_DONE, GIVEN_UP)
    if context.people.with_uuid(proof.person.uuid) != proof.person:  # while they were asked
        yield _owe(uuid, direction, job)
        return Show(Prompt.REJECTED, GIVEN_UP)
    return (yield from _confirm(context, proof, direction, job))


def keep(context: Context, owed: Record, answer: Show) -> Flow[Show]:
    """It says the same for every ID, known or not."""
    if owed.details.get("doubt") == _UNEXPLAINED:
        doubt = _DOUBTS.get(answer.prompt, answer.prompt.value.lower())
        owed = replace(owed, details=owed.details | {"doubt": doubt})
    yield Keep(owed)
    kept = NOT_KEPT if context.has_unwritten_punches() else KEPT
    return Show(answer.prompt, f"{answer.detail}\n{kept}".strip())


def _guess(context: Context, ledger: Ledger, chosen: Direction | None) -> Guess:
    now, rules = context.now(), context.settings.attendance
    if chosen is BREAK and now.trusted and is_on_break(ledger, now.at, rules):
        return Guess(IN, True)
    if chosen:
        return Guess(chosen, True)
    guess = next_direction(ledger, now.at, rules)
    knows_the_past = now.trusted and not context.has_unwritten_punches()
    return guess._replace(is_safe=guess.is_safe and knows_the_past)


def _ask(context: Context) -> Flow[Direction | None]:
    yield Watch.NOTHING
    yield Show(Prompt.IN_OR_OUT, "1 in, 2 out, 3 break")
    event = yield Wait((Key, PunchKey), context.settings.visit.key_seconds)
    if isinstance(event, Key) and DIGITS.get(event.key) is not TRANSFER:
        return DIGITS.get(event.key)
    return event.direction if isinstance(event, PunchKey) else None


def _confirm(context: Context, proof: Proof, direction: Direction, job: str) -> Flow[Show]:
    """Hours that were worked are recorded whatever the door's schedule says."""
    person, now = proof.person, context.now()
    barred = context.rules.invalidity(person, now)
    barred = None if barred is Refusal.NO_CLOCK else barred  # checked when it is placed
    doubt = Refusal.TAMPER if context.suspension() is Refusal.TAMPER else barred or ""
    made = Punch(now.at, direction, job, doubt=str(doubt))
    ledger = _ledger(context, person.uuid)
    yield Owe(_record(person.uuid, made))
    yield proof.judged(Outcome.PUNCH, **key_details(made))
    yield Owe(None)
    if doubt:
        return Show(Prompt.REFUSED, f"{doubt.capitalize()}\n{KEPT}")
    name = textwrap.shorten(person.name, NAME_LENGTH, placeholder="") or person.name[:NAME_LENGTH]
    lines = [name or person.id]
    lines.append(_progress(context, ledger, made) if now.trusted else "Time to be confirmed")
    if context.settings.serves == "both" and direction in (IN, TRANSFER):
        door = yield from let_in(context, proof)
        lines += [f"Door: {door.detail.lower()}"] if door.prompt is Prompt.REFUSED else []
    else:
        yield from learn_from(context, proof)
    lines.append(context.settings.attendance.jobs.get(job, job))
    return Show(PUNCHED[direction], "\n".join(filter(None, lines)))


def _progress(context: Context, ledger: Ledger, made: Punch) -> str:
    workdays = context.timecards.workdays
    earlier = [each for each in ledger.sound if each.at <= made.at]
    if (first := repeated_by(made, earlier)) and made.job == earlier[-1].job:
        return f"Already, at {workdays.clock_time(first.at)}"
    today, week, has_lost_a_punch = hours_so_far(ledger, made, workdays)
    warning = "\nA punch is missing" if has_lost_a_punch else ""
    return f"Day {_length(today)}, week {_length(week)}{warning}"


def _ledger(context: Context, person: str | None) -> Ledger:
    window = recent_window(context.now().at, context.timecards.workdays)
    return context.timecards.ledger(person or "", *window)


def _owe(person: str | None, direction: Direction, job: str) -> Owe:
    return Owe(_record(person, Punch(0, direction, job, doubt=_UNEXPLAINED)))


def _record(person: str | None, made: Punch) -> Record:
    return Record(Outcome.PUNCH, person, key_details(made))


def _length(seconds: int) -> str:
    return f"{seconds // HOUR}:{seconds % HOUR // MINUTE:02}"
