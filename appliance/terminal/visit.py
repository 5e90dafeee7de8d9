"""Someone at the door: who they are, whether they may come in, and the answer."""

from appliance.access.records import Outcome
from appliance.access.wiegand import Card
from appliance.errors import HandgateError
from appliance.terminal.entry import read_id
from appliance.terminal.flow import Context, Flow
from appliance.terminal.messages import Adapt, Admit, Show, Watch
from appliance.terminal.prompts import Prompt
from appliance.terminal.proof import Proof, identify, prove


def visit(context: Context, first: str | Card) -> Flow[Show | None]:
    """From a card, or the first digit of an ID."""
    if (given := (yield from read_claim(context, first))) is None:
        return None
    proof = yield from prove(context, given)
    return proof if isinstance(proof, Show) else (yield from let_in(context, proof))


def read_claim(context: Context, first: str | Card) -> Flow[str | Card | None]:
    yield Watch.BOARD  # so that the light settles, and the empty board is seen, meanwhile
    return first if isinstance(first, Card) else (yield from read_id(context, Prompt.TYPING, first))


def visit_by_hand_alone(context: Context) -> Flow[Show]:
    proof = yield from identify(context)
    return proof if isinstance(proof, Show) else (yield from let_in(context, proof))


def refuse(proof: Proof, reason: str) -> Flow[Show]:
    """They have proved who they are, so they may be told why."""
    yield proof.judged(Outcome.REFUSED, reason=reason)
    return Show(Prompt.REFUSED, reason[0].upper() + reason[1:])


def let_in(context: Context, proof: Proof) -> Flow[Show]:
    person, panel = proof.person, context.settings.panel
    if refusal := context.rules.refusal(person, context.now(), context.suspension()):
        return (yield from refuse(proof, refusal))
    try:
        card = (proof.card or panel.card_for(person.id)) if panel else None
    except HandgateError:
        return (yield from refuse(proof, "the ID does not fit the panel"))
    yield proof.judged(Outcome.ACCEPTED)
    yield Admit(card)
    yield from learn_from(context, proof)
    advice = proof.placement.advice if proof.placement else ""
    return Show(Prompt.SENT if panel else Prompt.ACCEPTED, advice)


def learn_from(context: Context, proof: Proof) -> Flow[None]:
    if proof.placement and not context.ailment():
        threshold = float(proof.grounds["threshold"] or 0)
        yield Adapt(proof.person.uuid, proof.placement.measured, threshold)
