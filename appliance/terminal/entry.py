"""Steps at the keypad."""

from appliance.access.person import MAX_ID_LENGTH, PIN_DIGITS
from appliance.access.wiegand import Card
from appliance.terminal.flow import Context, Flow, Wait
from appliance.terminal.messages import ENTER, YES, Key, Show
from appliance.terminal.prompts import Prompt

WALK_SECONDS = 90.0  # between a desk and the terminal
_SECRET = (Prompt.PIN, Prompt.NEW_PIN, Prompt.PIN_AGAIN, Prompt.ENROLMENT_CODE)


def read_id(context: Context, prompt: Prompt, typed: str = "") -> Flow[str | Card | None]:
    """Or a card, in its place."""
    visit = context.settings.visit
    while len(typed) != visit.id_digits:
        yield _echo(prompt, "", typed)
        event = yield Wait((Key, Card), visit.key_seconds)
        if not isinstance(event, Key):
            return event if isinstance(event, Card) else None
        if event.key == ENTER and typed:
            return typed if len(typed) <= MAX_ID_LENGTH else None
        typed = _extended(typed, event)
    return typed


def read_digits(context: Context, prompt: Prompt, question: str = "") -> Flow[str | None]:
    """Up to `#`, which may come at once."""
    visit, typed = context.settings.visit, ""
    waits = dict.fromkeys((Prompt.PIN, Prompt.JOB), visit.key_seconds)
    waits[Prompt.ENROLMENT_CODE] = WALK_SECONDS
    while True:
        yield _echo(prompt, question, typed)
        event = yield Wait((Key,), waits.get(prompt, visit.menu_seconds))
        if not isinstance(event, Key):
            return None
        if event.key == ENTER:
            return typed if len(typed) <= MAX_ID_LENGTH else None
        typed = _extended(typed, event)


def read_new_pin(context: Context) -> Flow[str | None]:
    """Twice, and again if it will not do."""
    remark = ""
    for _ in range(3):
        if (pin := (yield from read_digits(context, Prompt.NEW_PIN, remark))) is None:
            return None
        if len(pin) not in PIN_DIGITS:
            remark = f"{PIN_DIGITS[0]} to {PIN_DIGITS[-1]} digits"
            continue
        again = yield from read_digits(context, Prompt.PIN_AGAIN)
        if again in (pin, None):
            return again
        remark = "They differed"
    return None


def confirm(context: Context, question: str) -> Flow[bool]:
    yield Show(Prompt.CONFIRM, question)
    return (yield Wait((Key,), context.settings.visit.menu_seconds)) == Key(YES)


def _extended(typed: str, key: Key) -> str:
    """Past the limit the keys are swallowed: either end alone could be someone else's ID."""
    return (typed + key.key.strip(ENTER))[: MAX_ID_LENGTH + 1]


def _echo(prompt: Prompt, question: str, typed: str) -> Show:
    if len(typed) > MAX_ID_LENGTH:
        return Show(Prompt.TOO_LONG)
    shown = "*" * len(typed) if prompt in _SECRET else typed
    return Show(prompt, ": ".join(filter(None, (question, shown))))
