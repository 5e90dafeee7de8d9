"""Runs one dialogue at a time, and returns to rest after each."""

import math
from collections.abc import Iterator

from appliance.access.records import Outcome, Record
from appliance.access.wiegand import Card
from appliance.terminal import errands, household, punching
from appliance.terminal.flow import ANSWER_SECONDS, Context, Flow, Owe, Wait
from appliance.terminal.founding import found
from appliance.terminal.menu import menu
from appliance.terminal.messages import (
    CANCEL,
    ENTER,
    PUNCH_KEYS,
    Action,
    BoardClear,
    CameraFault,
    Cancel,
    EnrolButton,
    Errand,
    Event,
    Fault,
    Key,
    Measured,
    PunchKey,
    Show,
    Watch,
)
from appliance.terminal.prompts import Prompt
from appliance.terminal.visit import visit, visit_by_hand_alone

SEQUENCE_SECONDS = 2.0  # from the * to the # that open the menu
_AT_REST = (Key, PunchKey, Card, EnrolButton, Errand, Cancel)
_SPECIAL_KEYS: dict[str, Event] = {
    CANCEL: Cancel(),
    **{k: PunchKey(x) for k, x in PUNCH_KEYS.items()},
}


class Terminal:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._flow = self._serve(None)
        self._kinds: tuple[type[Event], ...] = ()
        self._deadline = -math.inf  # so that the first event starts the flow
        self._is_cancelling = False
        self._owed: Record | None = None

    @property
    def is_free(self) -> bool:
        return self._kinds == _AT_REST

    def handle(self, event: Event, now: float) -> Iterator[Action]:
        """Carry each out before taking the next. If one fails, send a `Fault` in its place."""
        if isinstance(event, Fault):
            is_typing = not self.is_free and {Measured, BoardClear}.isdisjoint(self._kinds)
            if not (is_typing and isinstance(event, CameraFault)):
                self._flow = self._serve(Show(Prompt.FAULT))
                yield from self._resume(None, now)
            yield Record(Outcome.FAULT, event.person, {"cause": event.cause})
            return
        if now >= self._deadline:
            yield from self._resume(None, now)
        if isinstance(event, Key):
            event = _SPECIAL_KEYS.get(event.key, event)
        if isinstance(event, self._kinds):
            yield from self._resume(event, now)
        elif isinstance(event, Cancel):
            yield from self._resume(None, now, is_cancelling=True)

    def _resume(
        self, event: Event | None, now: float, is_cancelling: bool = False
    ) -> Iterator[Action]:
        self._is_cancelling = is_cancelling
        step = self._flow.send(event)
        while not isinstance(step, Wait):
            if isinstance(step, Owe):
                self._owed = step.punch
            else:
                yield step
            step = next(self._flow)
        self._kinds, self._deadline = step.kinds, now + step.seconds

    def _serve(self, answer: Show | None) -> Flow[None]:
        """Shows the last dialogue's answer for a while; the next need not wait for that."""
        while True:
            owed, self._owed = self._owed, None
            if owed and answer:
                answer = yield from punching.keep(self._context, owed, answer)
            yield answer or Show(Prompt.READY)
            yield Watch.NOTHING
            event = yield Wait(_AT_REST, ANSWER_SECONDS if answer else math.inf)
            is_only_clearing = answer and isinstance(event, Cancel)
            answer = None if is_only_clearing else (yield from self._dialogue(event))
            if self._is_cancelling:
                answer = None

    def _dialogue(self, event: Event | None) -> Flow[Show | None]:
        context = self._context
        while isinstance(event, Cancel):
            event = yield Wait(_AT_REST, SEQUENCE_SECONDS)
            if event == Key(ENTER) and not context.settings.household:
                return (yield from menu(context))
        serves = context.settings.serves
        match event:
            case Errand():
                return (yield from errands.run(context, event))
            case EnrolButton() if context.is_invited():
                return (yield from found(context))
            case EnrolButton() if context.settings.household:
                return (yield from household.administer(context))
            case EnrolButton():
                return (yield from menu(context))
            case PunchKey(direction) if serves != "door":
                return (yield from punching.punch(context, direction))
            case Key(key) if key == ENTER and serves != "door":
                return (yield from punching.choose(context))
            case Key(key) if serves == "clock":
                return (yield from punching.punch(context, None, key))
            case Card() if serves == "clock":
                return (yield from punching.punch(context, None, event))
            case Key(key) if key != ENTER:
                return (yield from visit(context, key))
            case Key() if context.settings.takes_a_hand_alone:
                return (yield from visit_by_hand_alone(context))
            case Card():
                return (yield from visit(context, event))
        return None
