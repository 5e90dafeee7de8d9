"""How the terminal is, how well hands are read, and who should enrol again."""

import shutil
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.access.records import Outcome
from appliance.daemon.storage import LOW_DISK_BYTES
from appliance.doctor.findings import REMEDIES
from appliance.geometry.ailments import Ailment
from appliance.links.status import troubles
from appliance.store.health import Result
from appliance.store.home import Home
from appliance.store.journal import HERE, Wanted
from appliance.web.api.common import MOST_NUMBER, PAGE, After
from appliance.web.api.door import DoorState, door_state
from appliance.web.desk import Desk, Reading

BACKUP_AGE = timedelta(30)

router = APIRouter(prefix="/health", tags=["Health"])


class Check(BaseModel):
    name: str
    result: Literal["ok", "warning", "failed"]
    detail: str


class Rates(BaseModel):
    placements: int
    retried: int
    comparisons: int
    rejected: int
    retry_rate: float | None = Field(description="Placements that could not be measured.")
    reject_rate: float | None = Field(description="Comparisons that failed, a stranger's too.")


class Health(BaseModel):
    checks: list[Check]
    total: Rates
    days: dict[date, Rates]


class Concern(BaseModel):
    uuid: str
    id: str
    name: str
    why: str


class Concerns(BaseModel):
    people: list[Concern]
    next: str | None


@router.get("")
def show_health(desk: Reading, days: Annotated[int, Query(ge=1, le=366)] = 30) -> Health:
    """What needs care, and each day's retry and reject rates."""
    today = desk.home.timebook.workdays.local(desk.console.now().at).date()
    span = [today - timedelta(back) for back in reversed(range(days))]
    counts = desk.home.health.days(span[0], today)
    return Health(
        checks=[*checks(desk, door_state(desk))],
        total=_rates(sum(counts.values(), Counter[Result]())),
        days={day: _rates(counts[day]) for day in span},
    )


@router.get("/re-enrol")
def list_concerns(desk: Reading, after: After = None) -> Concerns:
    """People whose template fits them badly."""
    found = [*desk.home.health.concerns(after or "", PAGE + 1).items()]
    people = [(desk.person(uuid), why) for uuid, why in found[:PAGE]]
    return Concerns(
        people=[Concern(uuid=x.uuid, id=x.id, name=x.name, why=why) for x, why in people],
        next=found[PAGE - 1][0] if len(found) > PAGE else None,
    )


def last_time(home: Home, outcome: Outcome) -> datetime | None:
    found = home.journal.page(
        Wanted(outcomes=[outcome], doors=[HERE]), MOST_NUMBER, 1, backwards=True
    )
    return found[0].stamp.utc.astimezone(home.timebook.workdays.zone) if found else None


def checks(desk: Desk, door: DoorState) -> Iterator[Check]:
    """Only those that cost nothing. `handgate doctor` reads every page, and tries every device."""
    home, now = desk.home, desk.console.now()
    if not door.running:
        yield Check(
            name="Terminal",
            result="failed",
            detail="It is not running, or does not answer: run `sudo handgate doctor`",
        )
    elif not door.ailments:
        yield Check(name="Terminal", result="ok", detail="Running, with nothing that needs care")
    jumps = [Ailment.CLOCK_JUMPED] if desk.console.clock_has_jumped() else []
    for ailment in dict.fromkeys([*door.ailments, *jumps]):
        detail = f"{ailment.capitalize()}: {REMEDIES[ailment]}"
        yield Check(name="Terminal", result="failed", detail=detail)
    if home.invitation.stands(now):
        detail = "The button inside the case will enrol an administrator: do that now"
        yield Check(name="Access", result="warning", detail=detail)
    if now.trusted:
        yield Check(name="Clock", result="ok", detail=f"Kept by {now.source.name}")
    elif not jumps:
        detail = "Nothing vouches for the time: connect the network, or fit a real-time clock"
        yield Check(name="Clock", result="warning", detail=detail)
    if (free := shutil.disk_usage(home.folder).free) >= LOW_DISK_BYTES:  # or else it is an ailment
        yield Check(name="Disk", result="ok", detail=f"{free / 1e9:,.1f} GB free")
    for is_down, trouble in troubles(home):
        yield Check(name="Links", result="failed" if is_down else "warning", detail=trouble)
    made = last_time(home, Outcome.BACKED_UP)
    detail = f"Last made on {made:%Y-%m-%d}" if made else "None has been made"
    is_recent = made and now.utc - made < BACKUP_AGE
    yield Check(name="Backup", result="ok" if is_recent else "warning", detail=detail)


def _rates(counts: Counter[Result]) -> Rates:
    measured, retried, matched, rejected = (counts[each] for each in Result)
    placements, comparisons = measured + retried, matched + rejected
    return Rates(
        placements=placements,
        retried=retried,
        comparisons=comparisons,
        rejected=rejected,
        retry_rate=round(retried / placements, 4) if placements else None,
        reject_rate=round(rejected / comparisons, 4) if comparisons else None,
    )
