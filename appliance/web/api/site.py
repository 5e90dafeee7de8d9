"""The site's doors, and their groups."""

from datetime import datetime

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from appliance.errors import HandgateError, NotFoundError
from appliance.links.door import DoorNews
from appliance.office.door_groups import set_group
from appliance.web.api.common import Done, Name, Why, done
from appliance.web.desk import Desk, Guarding, Reading

router = APIRouter(tags=["Site"])


class DoorShown(BaseModel):
    name: str
    revoked: bool = False
    seen: datetime | None = None
    state: DoorNews | None = Field(default=None, description="Only while it is in touch.")


class Site(BaseModel):
    door: str | None = Field(description="This terminal's name; null if it is in no site.")
    doors: list[DoorShown]
    fault: str | None = Field(default=None, description="Why only the doors' names are known.")


class GroupShown(BaseModel):
    name: str
    doors: list[str]
    restricted: bool


class Members(Why):
    doors: list[str] = Field(default=[], max_length=1000)
    restricted: bool | None = Field(None, description="Others are kept out of its doors.")


class NewGroup(Members):
    name: str


@router.get("/site")
def show_site(desk: Reading) -> Site:
    """Each door's state, as it last told the site's database."""
    home = desk.home
    if not home.membership.standing():
        return Site(door=None, doors=[])
    from appliance.links.site.roster import roster_of  # a lone terminal never loads the driver

    try:
        members = roster_of(home)
    except HandgateError as error:
        names = [DoorShown(name=each) for each in home.doors.names()]
        return Site(door=home.doors.own(), doors=names, fault=str(error))
    doors = [
        DoorShown(name=x.door, revoked=x.is_revoked, seen=x.seen, state=x.news) for x in members
    ]
    return Site(door=home.doors.own(), doors=doors)


@router.get("/door-groups")
def list_door_groups(desk: Reading) -> list[GroupShown]:
    """Every door group."""
    groups = desk.home.doors.groups()
    return [GroupShown(name=x.name, doors=sorted(x.doors), restricted=x.restricted) for x in groups]


@router.post("/door-groups", status_code=201)
def add_door_group(given: NewGroup, desk: Guarding) -> Done:
    """Add a door group."""
    with desk.home.database.transaction():
        if old := desk.home.doors.group(" ".join(given.name.split())):
            raise HTTPException(409, f"there is a door group named {old.name}: change that one")
        return _set(desk, given.name, given)


@router.put("/door-groups/{name:path}")
def change_door_group(name: Name, given: Members, desk: Guarding) -> Done:
    """Replace a group's doors."""
    with desk.home.database.transaction():
        if not desk.home.doors.group(name):
            raise NotFoundError(f"no door group is named {name!r}")
        return _set(desk, name, given)


@router.delete("/door-groups/{name:path}")
def remove_door_group(name: Name, desk: Guarding) -> Done:
    """Remove a door group that nobody has."""
    desk.home.doors.remove_group(name, desk.act())
    return done(f"Removed {name}.")


def _set(desk: Desk, name: str, given: Members) -> Done:
    act = desk.act(given.reason)
    return done(set_group(desk.home, name, given.doors, given.restricted, act, ahead=False))
