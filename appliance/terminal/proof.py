"""Finding out who someone is. Until their hand has matched, every ID gets the same prompts."""

import math
from hmac import compare_digest
from typing import NamedTuple

from appliance.access.alarms import Alarm
from appliance.access.person import Entry, Person
from appliance.access.records import Detail, Details, Outcome, Record
from appliance.access.tries import HAND_ALONE, after_failure, pin_claim
from appliance.access.wiegand import Card
from appliance.errors import PersonError
from appliance.geometry.arrays import Floats
from appliance.matching.adaptation import bounded_distance
from appliance.matching.gallery import Gallery
from appliance.matching.matcher import Matcher
from appliance.terminal.entry import read_digits
from appliance.terminal.flow import Context, Flow, Records
from appliance.terminal.messages import Compared, Count, Judge, Raise, Show, Watch
from appliance.terminal.placing import Placement, take_placement
from appliance.terminal.prompts import GIVEN_UP, Prompt


class Proof(NamedTuple):
    person: Person
    claims: tuple[str, ...]  # whose tries it clears
    grounds: Details
    placement: Placement | None
    card: Card | None = None

    def judged(self, outcome: Outcome, **more: Detail) -> Judge:
        counts = tuple(Count(claim, None) for claim in self.claims)
        return Judge(Record(outcome, self.person.uuid, self.grounds | more), counts, self.person)


def holder_of(context: Context, given: str | Card) -> Person | None:
    people = context.people
    return people.with_card(given) if isinstance(given, Card) else people.with_id(given)


def prove(context: Context, given: str | Card, for_menu: bool = False) -> Flow[Proof | Show]:
    """For the menu it takes a hand and a PIN, whatever the door would."""
    person = holder_of(context, given)
    card, claim = (given, f"card {given.bits}") if isinstance(given, Card) else (None, given)
    uuid, claim = (person.uuid, person.id) if person else (None, claim)
    grounds: Details = {"with": "card" if card else "ID"}
    if locked := (yield from _locked_out(context, claim, uuid, grounds)):
        return locked
    if person and card and person.entry is Entry.CARD_AND_PIN and not for_menu:
        return (yield from _with_pin(context, Proof(person, (), grounds, None, card)))
    placement = yield from take_placement(context, uuid)
    if isinstance(placement, str):
        return Show(Prompt.GAVE_UP, placement)
    person = context.people.with_uuid(uuid) if uuid else None  # as they are by now
    if card and person != context.people.with_card(card):
        person = None
    matches, compared = _compare(context, context.matcher(), person, placement.millimetres)
    yield Compared(person.uuid if person else None, matches, compared)
    grounds |= compared
    if not (person and matches):
        failure = _failure(context, claim)
        return (yield from _reject(context, failure, uuid, grounds, placement.advice))
    proof = Proof(person, (claim,), grounds, placement, card)
    needs_pin = for_menu or person.entry is not Entry.HAND
    return (yield from _with_pin(context, proof)) if needs_pin else proof


def identify(context: Context, request: str = "") -> Flow[Proof | Show]:
    grounds: Details = {"with": "hand alone"}
    if locked := (yield from _locked_out(context, HAND_ALONE, None, grounds)):
        return locked
    # It never waits for the gallery: the door would open for someone who had walked away.
    if isinstance(gallery := (yield from _searchable(context, grounds)), Show):
        return gallery
    placement = yield from take_placement(context, None, request)
    if isinstance(placement, str):
        return Show(Prompt.GAVE_UP, placement)
    if isinstance(gallery := (yield from _searchable(context, grounds)), Show):
        return gallery
    person, matches, searched = whose_hand(context, gallery, placement.millimetres)
    grounds |= searched
    yield Compared(person.uuid if person else None, matches, searched)
    if not (person and matches):
        advice = placement.advice if context.settings.household else "Try again with your ID"
        return (yield from _reject(context, _failure(context, HAND_ALONE), None, grounds, advice))
    if locked := (yield from _locked_out(context, person.id, person.uuid, grounds)):
        return locked
    proof = Proof(person, (HAND_ALONE,), grounds, placement)
    return proof if person.entry is Entry.HAND else (yield from _with_pin(context, proof))


def whose_hand(
    records: Records, gallery: Gallery, probe: Floats
) -> tuple[Person | None, bool, Details]:
    """The gallery's answer; whether the hand would pass under their ID too; and the grounds."""
    found = gallery.identify(probe, records.settings.visit.strictness)
    person = records.people.with_uuid(found.person) if found.person else None
    reason: Details = {"reason": "could be either of two people"} if found.has_rival else {}
    matches, _ = _compare(records, gallery.matcher, person, probe)
    return person, matches, _figures(found.distance, found.threshold) | reason


def _figures(distance: float, threshold: float) -> Details:
    return {
        "distance": round(distance, 3) if math.isfinite(distance) else None,
        "threshold": round(threshold, 3),
    }


def _searchable(context: Context, grounds: Details) -> Flow[Gallery | Show]:
    if (gallery := context.gallery()) is None:
        reason = "still starting"
    elif gallery.count > context.settings.visit.most_searched:
        reason = "too many people for a hand alone"
    else:
        return gallery
    yield Record(Outcome.REJECTED, None, grounds | {"reason": reason})
    return Show(Prompt.USE_ID, reason.capitalize())


def _compare(
    records: Records, matcher: Matcher, person: Person | None, probe: Floats
) -> tuple[bool, Details]:
    try:
        template = records.templates.of(person.uuid) if person else None
    except PersonError as error:  # "Out of order" would tell a stranger that the ID exists
        return False, {"reason": str(error)}
    if not (person and template):
        return False, {"reason": "no template" if person else "not known"}
    distance = bounded_distance(matcher, template, probe)
    threshold = matcher.threshold_among(records.settings.visit.strictness) * person.threshold / 100
    grounds = _figures(distance, threshold)
    if math.isinf(distance):
        grounds["reason"] = "the template shares too few measurements: enrol again"
    elif distance >= threshold:
        grounds["reason"] = "the hand differs"
    return distance < threshold, grounds


def _with_pin(context: Context, proof: Proof) -> Flow[Proof | Show]:
    person, claim = proof.person, pin_claim(proof.person.id)
    if locked := (yield from _locked_out(context, claim, person.uuid, proof.grounds)):
        return locked
    before = Count(claim, context.tries(claim))
    # In advance: if tries cannot be counted, the prompt must not show that the hand has matched.
    yield _failure(context, claim)
    yield Watch.NOTHING
    typed = yield from read_digits(context, Prompt.PIN)
    if typed is None or context.people.with_uuid(person.uuid) != person:
        reason = "no PIN" if typed is None else "changed meanwhile"
        record = Record(Outcome.ABANDONED, person.uuid, proof.grounds | {"reason": reason})
        yield Judge(record, (before,))
        return Show(Prompt.REJECTED, GIVEN_UP)

    def is_right(pin: str) -> bool:
        return compare_digest(person.pin or b"", context.people.pin_digest(person.uuid, pin))

    if not is_right(typed):
        if typed[-1:] != str(context.settings.visit.duress_digit) or not is_right(typed[:-1]):
            failure = Count(
                claim, after_failure(before.tries, context.settings.visit, context.now())
            )
            grounds = proof.grounds | {"reason": "wrong PIN"}
            return (yield from _reject(context, failure, person.uuid, grounds))
        yield Raise(Alarm.DURESS, person.uuid)
    return proof._replace(claims=(*proof.claims, claim), grounds=proof.grounds | {"pin": True})


def _locked_out(
    context: Context, claim: str, uuid: str | None, grounds: Details
) -> Flow[Show | None]:
    tries = context.tries(claim)
    if not (seconds := tries and tries.seconds_left(context.settings.visit, context.now())):
        return None
    yield Record(Outcome.REJECTED, uuid, grounds | {"reason": "locked out"})
    return _wait_for(seconds)


def _failure(context: Context, claim: str) -> Count:
    return Count(claim, after_failure(context.tries(claim), context.settings.visit, context.now()))


def _reject(
    context: Context, failure: Count, uuid: str | None, grounds: Details, advice: str = ""
) -> Flow[Show]:
    yield Judge(Record(Outcome.REJECTED, uuid, grounds), (failure,))
    if not (seconds := failure.tries and failure.tries.lockout_seconds(context.settings.visit)):
        return Show(Prompt.REJECTED, advice)
    yield Raise(Alarm.LOCKED_OUT, uuid)
    return _wait_for(seconds)


def _wait_for(seconds: float) -> Show:
    return Show(Prompt.LOCKED_OUT, f"Try again in {math.ceil(seconds / 60)} min")
