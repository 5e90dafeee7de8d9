"""Follows the terminal through an errand, so that the console can say how far it has got."""

from appliance.access.wiegand import Card
from appliance.daemon.views import ErrandState
from appliance.terminal.messages import (
    CANCEL,
    PUNCH_KEYS,
    Action,
    Enrol,
    Event,
    Key,
    Make,
    Progress,
    Show,
)
from appliance.terminal.prompts import Prompt


def follow(errand: ErrandState, done: Action) -> None:
    match done:
        case Show(Prompt.CONSENT):
            errand.stage = "consent"
        case Show(Prompt.PLACE | Prompt.NEW_PIN):
            errand.stage = "hand"
        case Progress(placements):
            errand.placements = placements
        case Make(Enrol(resembles=resembles)):
            errand.is_enrolled, errand.is_alike = True, bool(resembles)


def gives_way(errand: ErrandState, event: Event) -> bool:
    """To someone who has come to punch or to enter, and knows nothing of it."""
    if errand.person is None:
        return isinstance(event, Card | Key) and event != Key(CANCEL)
    is_no_code = isinstance(event, Card) or (isinstance(event, Key) and event.key in PUNCH_KEYS)
    return errand.stage == "code" and is_no_code


def end(errand: ErrandState, answer: Show | None) -> None:
    errand.is_running, errand.code = False, ""
    said = (answer.prompt.value, answer.detail) if answer else ("Cancelled",)
    errand.answer = ": ".join(filter(None, said))
