"""The door's state, its alarms, and what can be done to it."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from appliance.access.alarms import Alarm
from appliance.access.records import Outcome
from appliance.access.rules import Refusal
from appliance.daemon.control import Request
from appliance.geometry.ailments import Ailment
from appliance.links.door import door_status
from appliance.web.api.common import Done, Why, done
from appliance.web.desk import Guarding, Reading, Unlocking
from appliance.web.settings import read_settings

router = APIRouter(prefix="/door", tags=["Door"])


class DoorState(BaseModel):
    running: bool
    remote_unlock: bool
    suspended: Refusal | None
    unlocked: bool = False
    unlock_period: bool = False
    is_open: bool = False
    alarms: list[Alarm] = []
    ailments: list[Ailment] = []
    camera_fault: str | None = None
    rig_fault: str | None = None


@router.get("")
def door_state(desk: Reading) -> DoorState:
    """The door, its alarms, and whatever ails the terminal."""
    remote_unlock = read_settings(desk.home.folder).remote_unlock
    return DoorState(remote_unlock=remote_unlock, **door_status(desk.home))


@router.post("/unlock")
def unlock(desk: Unlocking, given: Why = Why()) -> Done:
    """Unlock the door once. It is journalled first, and is off until the shell switches it on."""
    if not read_settings(desk.home.folder).remote_unlock:
        raise HTTPException(403, "remote unlock is off: see `handgate console remote-unlock`")
    if suspended := desk.console.ask().suspended:
        raise HTTPException(409, f"entry is suspended ({suspended}): give the all-clear first")
    act = desk.act(given.reason)
    desk.console.ask(Request(asks="unlock", by=act.by, reason=act.reason))
    return done("The door is unlocked, and will lock again by itself.")


@router.post("/lockdown")
def lock_down(desk: Guarding, given: Why = Why()) -> Done:
    """Lock the door now, and admit only administrators."""
    desk.home.journal.note(desk.act(given.reason), Outcome.LOCKDOWN)
    door_state(desk)  # being asked makes the terminal act at once
    return done("Locked down. Only administrators can come in, until the all-clear.")


@router.post("/all-clear")
def give_all_clear(desk: Guarding, given: Why = Why()) -> Done:
    """End a lockdown, and accept that the case was opened."""
    desk.home.journal.note(desk.act(given.reason), Outcome.ALL_CLEAR)
    if suspended := door_state(desk).suspended:
        return done(f"Cleared, but entry stays suspended while its switch is on: {suspended}.")
    return done("All clear.")
