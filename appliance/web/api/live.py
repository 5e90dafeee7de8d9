"""What the camera and the display show, the last attempts, and enrolment."""

from base64 import b64decode
from datetime import datetime
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from appliance.access.person import Level, Side
from appliance.access.roles import Scope
from appliance.daemon.control import Request
from appliance.daemon.views import Attempt, ErrandState
from appliance.errors import NotFoundError
from appliance.geometry.sight import Glimpse
from appliance.web.api.common import Done, Given, Number, done
from appliance.web.api.people import check_authority_over
from appliance.web.desk import Desk, Enrolling

router = APIRouter(tags=["Live view and enrolment"])


class AttemptShown(BaseModel):
    number: int
    time: datetime
    result: Literal["measured", "place again", "matched", "rejected"]
    person: str | None
    id: str | None
    name: str | None
    distance: float | None
    threshold: float | None
    reason: str | None
    advice: str
    has_picture: bool


class Errand(BaseModel):
    person: str | None = Field(description="Whom it enrols; null for a practice.")
    by: str
    code: str | None = Field(description="To type at the keypad; only for whoever began it.")
    stage: Literal["code", "consent", "hand"]
    placements: int
    is_running: bool
    is_enrolled: bool
    is_alike: bool = Field(description="The hand matches another ID too.")
    answer: str


class Live(BaseModel):
    headline: str
    detail: str
    picture: Glimpse | None
    attempt: int | None = Field(description="Whose picture that is, if it is not live.")
    attempts: list[AttemptShown]
    errand: Errand | None = Field(description="The last enrolment or practice.")


class Enrolment(Given):
    person: str = Field(max_length=40, description="Their UUID, or their ID.")
    hand: Side | None = None


@router.get("/live")
def live_view(desk: Enrolling) -> Live:
    """The display, the camera's picture with its outline and axes, and the last attempts."""
    view = desk.console.view()
    return Live(
        headline=view.headline,
        detail=view.detail,
        picture=view.glimpse,
        attempt=view.attempt,
        attempts=[_shown(desk, each) for each in view.attempts],
        errand=_errand(desk, view.errand) if view.errand else None,
    )


@router.get("/attempts/{number}/picture", response_class=Response)
def attempt_picture(number: Number, desk: Enrolling) -> Response:
    """An attempt's picture as a JPEG, for the two minutes that it is held."""
    view = desk.console.ask(Request(asks="view", number=number)).view
    if not (view and view.glimpse):
        raise NotFoundError("that picture is no longer held")
    return Response(b64decode(view.glimpse.jpeg), media_type="image/jpeg")


@router.post("/enrolment", status_code=202)
def begin_enrolment(given: Enrolment, desk: Enrolling) -> Done:
    """Have the terminal enrol someone, or enrol them again. Follow it in the live view."""
    check_authority_over(desk, person := desk.person(given.person))
    highest = Level.ADMINISTRATOR if desk.may(Scope.AUTHORITY) else Level.USER
    by = desk.caller.title
    desk.console.ask(
        Request(asks="enrol", by=by, person=person.uuid, hand=given.hand, highest=highest)
    )
    return done("The terminal is ready for them.")


@router.post("/practice", status_code=202)
def begin_practice(desk: Enrolling) -> Done:
    """Have the terminal measure one hand, and compare it with nobody."""
    desk.console.ask(Request(asks="practise", by=desk.caller.title))
    return done("Lay a hand on the board.")


@router.delete("/enrolment")
def cancel_enrolment(desk: Enrolling) -> Done:
    """End the enrolment or practice that is under way. Any earlier template stands."""
    desk.console.ask(Request(asks="cancel"))
    return done("Cancelled.")


def _shown(desk: Desk, attempt: Attempt) -> AttemptShown:
    person = desk.home.people.with_uuid(attempt.person or "")
    local = attempt.time.astimezone(desk.home.timebook.workdays.zone)
    who = {"id": person.id if person else None, "name": person.name if person else None}
    return AttemptShown.model_validate(vars(attempt) | who | {"time": local})


def _errand(desk: Desk, state: ErrandState) -> Errand | None:
    if state.person and not desk.home.people.with_uuid(state.person):
        return None
    code = (state.by == desk.caller.title and state.code) or None
    return Errand.model_validate(vars(state) | {"code": code})
