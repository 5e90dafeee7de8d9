"""Consent, then five placements that agree. Nothing but the journal is written until the end."""

import math
from dataclasses import replace
from typing import NamedTuple

from appliance.access.person import Level, Person, Side
from appliance.access.records import Outcome, Record
from appliance.matching.gallery import Gallery
from appliance.matching.template import Template
from appliance.terminal.entry import read_new_pin
from appliance.terminal.flow import Context, Flow, Wait
from appliance.terminal.messages import ENTER, YES, Cancel, Event, Key, Progress, Show, Watch
from appliance.terminal.placing import Placement, await_lift, take_placement
from appliance.terminal.prompts import ADVICE, GIVEN_UP, Prompt

PLACEMENTS = 5
SPARE_PLACEMENTS = 5
RECHECK_SECONDS, GALLERY_SECONDS = 0.25, 120.0
NO_ROOM = "No room for another hand"
POSTURES = {Side.RIGHT: "right, palm down", Side.LEFT: "left, palm up"}


class Capture(NamedTuple):
    template: Template
    pin: bytes | None  # if a new one was chosen
    resembles: str | None  # the UUID of someone else whose hand it matches

    def answer(self, person: Person) -> Show:
        """Never whose: this hand would open the door under that ID."""
        return Show(Prompt.ENROLLED_ALIKE if self.resembles else Prompt.ENROLLED, person.id)


def unfit(context: Context, by: str) -> Flow[Show | None]:
    """An ailment would spoil every visit that a template was used for."""
    if ailment := context.ailment():
        yield Record(Outcome.NOT_ENROLLED, None, {"reason": ailment}, by)
        return Show(Prompt.NOT_ENROLLED, ADVICE[ailment])
    return None


def ask_consent(context: Context, *others: type[Event]) -> Flow[Event | bool]:
    """Whether it is given; or an event of another kind, if one is listened for."""
    settings = context.settings
    key, request = (ENTER, "Press the button") if settings.household else (YES, "1 yes, * no")
    yield Watch.NOTHING
    yield Show(Prompt.CONSENT, request)
    event = yield Wait((Key, *others), settings.visit.menu_seconds)
    return event if isinstance(event, others) else event == Key(key)


def capture(context: Context, person: Person, by: str) -> Flow[Capture | Show]:
    """Of someone who has just consented."""
    yield consent_of(context, person)
    pin = None
    if person.level > Level.USER and not (person.pin or context.settings.household):
        if (typed := (yield from read_new_pin(context))) is None:
            return (yield from not_enrolled(person, by, "No PIN"))
        pin = context.people.pin_digest(person.uuid, typed)
    template = yield from _template(context, person)
    if isinstance(template, str):
        return (yield from not_enrolled(person, by, template))
    yield Watch.NOTHING
    if (gallery := (yield from _await_gallery(context))) is None:
        return (yield from not_enrolled(person, by, GIVEN_UP))
    others = (each for each in gallery.resembling(template.millimetres) if each != person.uuid)
    return Capture(template, pin, next(others, None))


def capture_distinct(context: Context, person: Person, by: str) -> Flow[Capture | Show]:
    """In a household, a search would admit neither of two hands that match."""
    taken = yield from capture(context, person, by)
    if isinstance(taken, Capture) and taken.resembles and context.settings.household:
        return (yield from not_enrolled(person, by, "Matches someone who is enrolled"))
    return taken


def consent_of(context: Context, person: Person) -> Record:
    notice = context.settings.privacy.notice or None
    return Record(Outcome.CONSENTED, person.uuid, {"notice": notice}, person.uuid)


def is_full(context: Context) -> bool:
    """A household, in which one more hand would shut every hand out."""
    gallery = context.gallery() if context.settings.household else None
    return bool(gallery and gallery.count >= context.settings.visit.most_searched)


def not_enrolled(person: Person, by: str, reason: str) -> Flow[Show]:
    yield Record(Outcome.NOT_ENROLLED, person.uuid, {"reason": reason}, by)
    return Show(Prompt.NOT_ENROLLED, reason)


def _await_gallery(context: Context) -> Flow[Gallery | None]:
    for _ in range(math.ceil(GALLERY_SECONDS / RECHECK_SECONDS)):
        if gallery := context.gallery():
            return gallery
        yield Show(Prompt.CHECKING)
        if (yield Wait((Cancel,), RECHECK_SECONDS)):
            break
    return None


def _template(context: Context, person: Person) -> Flow[Template | str]:
    """The template, or why there is none."""
    placements: list[Placement] = []
    posture = "the same hand" if context.settings.household else POSTURES[person.hand]
    for spare in range(PLACEMENTS + SPARE_PLACEMENTS - 1, -1, -1):
        request = f"{len(placements) + 1} of {PLACEMENTS}: {posture}"
        placement = yield from take_placement(context, person.uuid, request)
        if isinstance(placement, str):
            return placement
        placements.append(placement)
        remark = placement.advice
        if len(placements) == PLACEMENTS:
            hands = [each.millimetres for each in placements]
            placements = [placements[each] for each in context.matcher().agreeing(hands)]
            if len(placements) == PLACEMENTS:
                return replace(
                    Template.of(hands), placements=tuple(each.measured for each in placements)
                )
            remark = "A placement differed: once more"
        yield Progress(len(placements))
        if spare and not (yield from await_lift(context, person.uuid, Show(Prompt.LIFT, remark))):
            return "The hand was not lifted"
    return "The placements did not agree"
