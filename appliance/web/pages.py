"""The console's pages. They only read: their forms go to the API."""

import re
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BeforeValidator, Field

from appliance.access.records import Outcome
from appliance.access.roles import MEANINGS, NEVER_FOR_TOKENS, Role
from appliance.access.schedules import DAYS
from appliance.attendance.workdays import ONE_DAY
from appliance.calibration import sheet
from appliance.errors import NotFoundError
from appliance.store.home import BACKUP_KEY
from appliance.terminal.enrolment import PLACEMENTS
from appliance.web.api import (
    accounts,
    calendar,
    calibration,
    door,
    events,
    health,
    links,
    live,
    people,
    site,
    timesheets,
)
from appliance.web.api.common import MOST_NUMBER, After, Name, Who
from appliance.web.api.timesheets import InPeriod
from appliance.web.desk import (
    Administering,
    Anyone,
    Desk,
    Enrolling,
    Known,
    Maintaining,
    Reading,
    Reviewing,
)
from appliance.web.rendering import ALARMS, render

KINDS = {
    "Visits": (
        Outcome.ACCEPTED,
        Outcome.REJECTED,
        Outcome.REFUSED,
        Outcome.PLACE_AGAIN,
        Outcome.ABANDONED,
    ),
    "Alarms": (*ALARMS, Outcome.ALARM_ENDED, Outcome.ALL_CLEAR),
    "Punches and pay": (Outcome.PUNCH, *events.OF_PAY),
    "Faults": (Outcome.FAULT, Outcome.NEEDS_CARE, Outcome.MENDED),
}
_OUTCOMES = KINDS | {str(each): (each,) for each in sorted(Outcome)}
Typed = Annotated[str, Query(max_length=40)]
AnyDay = Annotated[
    Annotated[date, Field(ge=date(1971, 1, 1), le=date(9000, 1, 1))] | None,
    BeforeValidator(lambda text: text or None),  # as an empty field arrives
]

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
def sign_in(request: Request, desk: Anyone, then: str = "/") -> Response:
    then = then if re.fullmatch(r"/(\w[\w/?=&%+.-]*)?", then) else "/"  # never another site
    return render(request, "sign_in" if any(desk.home.accounts) else "first_account", then=then)


@router.get("/")
def overview(request: Request, desk: Reading) -> Response:
    state = health.show_health(desk, days=1)
    return render(
        request,
        "overview",
        door=door.door_state(desk),
        has_a_lock=not desk.home.settings.panel,
        today=state.total,
        troubles=[each for each in state.checks if each.result != "ok"],
        counts=desk.home.people.counts(),
        events=events.list_events(events.Asked(limit=8), desk).events,
        alarms=events.list_events(events.Asked(limit=4, outcome=[*ALARMS]), desk).events,
    )


@router.get("/live")
def live_view(request: Request, desk: Enrolling) -> Response:
    return render(request, "live", live=live.live_view(desk))


@router.get("/people")
def everyone(
    request: Request,
    desk: Reading,
    search: Annotated[str, Query(max_length=200)] = "",
    after: After = None,
) -> Response:
    found, counts = people.list_people(desk, search, after), desk.home.people.counts()
    return render(request, "people", found=found, search=search, counts=counts)


@router.get("/add-person")
def add_person(request: Request, desk: Enrolling) -> Response:
    return render(request, "add_person", **_choices(desk))


@router.get("/people/{who}")
def one_person(request: Request, who: Who, desk: Reading) -> Response:
    person = people.show_person(who, desk)
    recent = events.list_events(events.Asked(person=person.uuid, limit=8), desk).events
    return render(request, "person", person=person, events=recent, **_choices(desk))


@router.get("/people/{who}/enrol")
def enrol(request: Request, who: Who, desk: Enrolling, began: bool = False) -> Response:
    people.check_authority_over(desk, desk.person(who))
    person, view = people.show_person(who, desk), live.live_view(desk)
    errand = view.errand
    is_theirs = errand and errand.person == person.uuid and (began or errand.is_running)
    notice = desk.home.settings.privacy.notice
    return render(
        request,
        "enrol",
        person=person,
        live=view,
        errand=errand if is_theirs else None,
        needed=PLACEMENTS,
        notice=notice,
    )


@router.get("/schedules")
def schedules(request: Request, desk: Reading) -> Response:
    return render(
        request,
        "schedules",
        schedules=desk.home.calendar.schedules(),
        holidays=calendar.list_holidays(desk),
        days=DAYS,
        zone=desk.home.settings.timezone,
    )


@router.get("/events")
def journal(
    request: Request,
    desk: Reading,
    person: Typed = "",
    kind: Typed = "",
    door: Typed = "",
    day: AnyDay = None,
    before: Annotated[int | None, Query(ge=0, le=MOST_NUMBER)] = None,
) -> Response:
    outcomes = [*_OUTCOMES.get(kind, ())]
    asked = events.Asked(person=person, outcome=outcomes, door=door, day=day, before=before)
    choices: dict[str, Any] = {"kinds": [*_OUTCOMES], "doors": desk.home.doors.names()}
    try:
        found, empty = events.list_events(asked, desk), "there is no such event"
    except NotFoundError as error:
        found, empty = events.Events(events=[], next=None), str(error)
    return render(request, "events", found=found, empty=empty, asked=asked, kind=kind, **choices)


@router.get("/site")
def whole_site(request: Request, desk: Reading) -> Response:
    overruled = events.list_events(events.Asked(limit=8, outcome=[Outcome.OVERRULED]), desk)
    return render(
        request,
        "site",
        site=site.show_site(desk),
        groups=site.list_door_groups(desk),
        links=links.list_links(desk),
        overruled=overruled.events,
    )


@router.get("/site/{name}")
def parked(
    request: Request,
    name: Name,
    desk: Reading,
    after: Annotated[int, Query(ge=0, le=MOST_NUMBER)] = 0,
) -> Response:
    return render(request, "parked", name=name, found=links.list_parked(name, desk, after))


@router.get("/timesheets")
def timecards(
    request: Request,
    desk: Reviewing,
    period: InPeriod = "this",
    only_exceptions: bool = False,
    after: After = None,
) -> Response:
    found = timesheets.list_timecards(desk, period, only_exceptions, after)
    return render(
        request,
        "timesheets",
        sheet=found,
        only_exceptions=only_exceptions,
        is_first=not after,
        one_day=ONE_DAY,
    )


@router.get("/timesheets/{who}")
def timecard(request: Request, who: Who, desk: Reviewing, period: InPeriod = "this") -> Response:
    card = timesheets.show_timecard(who, desk, period)
    return render(request, "timecard", card=card, one_day=ONE_DAY)


@router.get("/health")
def state_of_health(request: Request, desk: Reading, after: After = None) -> Response:
    concerns = health.list_concerns(desk, after)
    return render(request, "health", health=health.show_health(desk), concerns=concerns)


@router.get("/calibration")
def calibration_wizard(request: Request, desk: Maintaining) -> Response:
    return render(request, "calibration", wizard=calibration.show_calibration(desk), sheet=sheet)


@router.get("/backup")
def backup(request: Request, desk: Maintaining) -> Response:
    last, has_key = (
        health.last_time(desk.home, Outcome.BACKED_UP),
        (desk.home.folder / BACKUP_KEY).exists(),
    )
    return render(request, "backup", last=last, has_passphrase=has_key)


@router.get("/accounts")
def accounts_and_tokens(request: Request, desk: Administering) -> Response:
    return render(
        request,
        "accounts",
        accounts=accounts.list_accounts(desk),
        tokens=accounts.list_tokens(desk),
        roles=[*Role],
        scopes={
            scope: meaning for scope, meaning in MEANINGS.items() if scope not in NEVER_FOR_TOKENS
        },
    )


@router.get("/reference")
def api_reference(request: Request, _: Known) -> Response:
    return render(request, "reference", api=request.app.openapi())


@router.get("/me")
def own_account(request: Request, _: Known) -> Response:
    return render(request, "me", meanings=MEANINGS)


def _choices(desk: Desk) -> dict[str, Any]:
    return {"schedules": calendar.list_schedules(desk), "groups": site.list_door_groups(desk)}
