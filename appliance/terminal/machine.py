"""Runs one dialogue at a time, and returns to rest after each."""

import math

from appliance.terminal.enrolment import enrolment
from appliance.terminal.flow import Context, Flow, Wait
from appliance.terminal.messages import (
    CANCEL,
    ENTER,
    Action,
    EnrolButton,
    Event,
    Fault,
    Key,
    Outcome,
    Record,
    Show,
    Watch,
)
from appliance.terminal.prompts import Prompt
from appliance.terminal.visit import identification, visit

ANSWER_SECONDS = 3.0


class Terminal:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._flow = self._serve(None)
        self._kinds: tuple[type[Event], ...] = ()
        self._deadline = -math.inf  # so that the first event starts the flow

    def handle(self, event: Event, now: float) -> list[Action]:
        if isinstance(event, Fault):
            self._flow = self._serve(Show(Prompt.FAULT))
            return [
                *self._resume(None, now),
                Record(Outcome.FAULT, event.person, {"cause": event.cause}),
            ]
        if event == Key(CANCEL):
            self._flow = self._serve(None)
            return self._resume(None, now)
        actions = self._resume(None, now) if now >= self._deadline else []
        if isinstance(event, self._kinds):
            actions += self._resume(event, now)
        return actions

    def _resume(self, event: Event | None, now: float) -> list[Action]:
        actions = []
        step = self._flow.send(event)
        while not isinstance(step, Wait):
            actions.append(step)
            step = next(self._flow)
        self._kinds, self._deadline = step.kinds, now + step.seconds
        return actions

    def _serve(self, answer: Show | None) -> Flow[None]:
        """Shows the last dialogue's answer for a while; the next need not wait for that."""
        while True:
            yield answer or Show(Prompt.READY)
            yield Watch.NOTHING
            event = yield Wait((Key, EnrolButton), ANSWER_SECONDS if answer else math.inf)
            if isinstance(event, EnrolButton):
                answer = yield from enrolment(self._context)
            elif isinstance(event, Key) and event.key != ENTER:
                answer = yield from visit(self._context, event.key)
            elif isinstance(event, Key) and self._context.settings.identify:
                answer = yield from identification(self._context)
            else:
                answer = None
