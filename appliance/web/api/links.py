"""How each link is doing, and what it has parked. Only the shell makes or changes one."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.links.status import MOST_COUNTED, link_states
from appliance.office.lines import Lines
from appliance.web.api.common import MOST_NUMBER, PAGE, Done, Given, Name, done
from appliance.web.api.events import Event, event_of
from appliance.web.desk import Correcting, Reading

router = APIRouter(prefix="/links", tags=["Site"])


class LinkShown(BaseModel):
    name: str
    kind: str
    host: str
    waiting: int = Field(description=f"Events, counted up to {MOST_COUNTED:,}.")
    parked: int
    fault: str | None


class ParkedShown(BaseModel):
    sequence: int
    cause: str
    event: Event | None = Field(description="Null if it is damaged.")


class ParkedPage(BaseModel):
    parked: list[ParkedShown]
    next: int | None


class Which(Given):
    sequence: int | None = Field(default=None, ge=1, le=MOST_NUMBER, description="By default, all.")


@router.get("")
def list_links(desk: Reading) -> list[LinkShown]:
    """Every link."""
    return [LinkShown(**each._asdict()) for each in link_states(desk.home)]


@router.get("/{name}/parked")
def list_parked(
    name: Name, desk: Reading, after: Annotated[int, Query(ge=0, le=MOST_NUMBER)] = 0
) -> ParkedPage:
    """Events that the other system refused for good, fifty at a time."""
    home, lines = desk.home, Lines(desk.home)
    found, shown = home.links.parked(home.links.named(name).name, after, PAGE + 1), []
    for _, sequence, cause in found[:PAGE]:
        entry = home.journal.readable(sequence)
        event = event_of(desk, lines, entry) if entry else None
        shown.append(ParkedShown(sequence=sequence, cause=cause, event=event))
    return ParkedPage(parked=shown, next=shown[-1].sequence if len(found) > PAGE else None)


@router.post("/{name}/retry")
def retry_parked(name: Name, desk: Correcting, given: Which = Which()) -> Done:
    """Send what is parked again."""
    return done(f"To be sent again: {desk.home.links.retry(name, given.sequence):,}.")


@router.post("/{name}/dismissal")
def dismiss_parked(name: Name, desk: Correcting, given: Which = Which()) -> Done:
    """Give up on what is parked. The events stay in the journal."""
    return done(f"Dismissed: {desk.home.links.dismiss(name, given.sequence, desk.act()):,}.")
