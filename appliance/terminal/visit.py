"""An ID, then a hand, then an answer."""

import math

from appliance.terminal.flow import Context, Flow
from appliance.terminal.messages import Outcome, Record, Show, Unlock
from appliance.terminal.prompts import Prompt
from appliance.terminal.steps import read_id, take_placement


def visit(context: Context, first_digit: str) -> Flow[Show | None]:
    typed = yield from read_id(context, Prompt.TYPING, first_digit)
    if typed is None:
        return None
    # An unknown ID is asked for a hand like any other, so that a stranger learns nothing.
    person = context.uuid_of(typed)
    placement = yield from take_placement(context, person)
    if isinstance(placement, str):
        return Show(Prompt.GAVE_UP, placement)
    template = context.template_of(person) if person else None
    if template is None:
        yield Record(Outcome.REJECTED, person, {"reason": "ID not enrolled"})
        return Show(Prompt.REJECTED, placement.advice)

    distance = context.matcher.distance(template, placement.millimetres)
    accepted = context.matcher.accepts(distance)
    yield Record(
        Outcome.ACCEPTED if accepted else Outcome.REJECTED,
        person,
        {
            "distance": round(distance, 3) if math.isfinite(distance) else None,
            "threshold": round(context.matcher.threshold, 3),
        },
    )
    if accepted:
        yield Unlock()
    return Show(Prompt.ACCEPTED if accepted else Prompt.REJECTED, placement.advice)
