"""The steps that a visit and an enrolment share."""

from dataclasses import dataclass

from appliance.geometry.arrays import Floats
from appliance.matching.template import mean_of
from appliance.terminal.flow import Context, Flow, Wait
from appliance.terminal.messages import (
    ENTER,
    BoardClear,
    Key,
    Measured,
    Outcome,
    Record,
    Show,
    Unmeasured,
    Watch,
)
from appliance.terminal.prompts import ADVICE, Prompt

MAX_ID_DIGITS = 14


@dataclass(frozen=True)
class Placement:
    millimetres: Floats  # the mean of its snapshots, less what screening dropped
    measured: Floats  # with that
    advice: str


def read_id(context: Context, prompt: Prompt, typed: str = "") -> Flow[str | None]:
    yield Watch.BOARD  # so that the light settles, and the empty board is seen, meanwhile
    while True:
        # Past the limit the keys are swallowed: either end alone could be someone else's ID.
        too_long = len(typed) > MAX_ID_DIGITS
        yield Show(Prompt.ID_TOO_LONG) if too_long else Show(prompt, typed)
        event = yield Wait((Key,), context.settings.key_seconds)
        if not isinstance(event, Key):
            return None
        if event.key != ENTER:
            typed = (typed + event.key)[: MAX_ID_DIGITS + 1]
        elif too_long:
            return None
        elif typed:
            return typed


def take_placement(context: Context, person: str | None, detail: str = "") -> Flow[Placement | str]:
    """Asks for the hand until it can be measured, a few times at most; else gives advice."""
    for spare in range(context.settings.place_again_limit, -1, -1):
        yield Show(Prompt.PLACE, detail)
        yield Watch.HAND
        event = yield Wait((Measured, Unmeasured), context.settings.hand_seconds)
        if isinstance(event, Measured):
            taken = [each.millimetres for each in event.snapshots if each.millimetres is not None]
            hints = event.snapshots[-1].hints
            return Placement(
                context.matcher().probe(taken), mean_of(taken), ADVICE[hints[0]] if hints else ""
            )
        if not isinstance(event, Unmeasured):
            break
        detail = ADVICE[event.reason]
        yield Record(Outcome.PLACE_AGAIN, person, {"reason": event.reason})
        if not spare:
            return detail
        if not (yield from await_lift(context, Show(Prompt.PLACE_AGAIN, detail))):
            break
    yield Record(Outcome.TIMED_OUT, person)
    return "Time ran out"


def await_lift(context: Context, request: Show) -> Flow[bool]:
    yield request
    yield Watch.BOARD
    event = yield Wait((BoardClear,), context.settings.hand_seconds)
    return event is not None
