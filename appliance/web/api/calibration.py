"""Calibration, step by step. The daemon does it: the console has no camera."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.access.records import Outcome
from appliance.calibration.sheet import Sheet
from appliance.daemon.control import Request
from appliance.daemon.views import CalibrationState
from appliance.geometry.sight import Glimpse
from appliance.web.api.common import Done, Given, done
from appliance.web.api.health import last_time
from appliance.web.desk import Maintaining

router = APIRouter(prefix="/calibration", tags=["Calibration"])


class Calibration(BaseModel):
    last: datetime | None
    state: CalibrationState | None = Field(description="Of the one under way.")
    picture: Glimpse | None


class Turn(Given):
    turn: int = Field(ge=1, le=10_000, description="That of the instruction that was followed.")


@router.get("")
def show_calibration(desk: Maintaining) -> Calibration:
    """How far a calibration has got, and what the camera sees."""
    view, last = desk.console.view(), last_time(desk.home, Outcome.CALIBRATED)
    picture = view.glimpse if view.calibration and not view.attempt else None
    return Calibration(last=last, state=view.calibration, picture=picture)


@router.post("", status_code=202)
def begin_calibration(given: Sheet, desk: Maintaining) -> Done:
    """Begin, with the printed target's measured size. No hand is taken until it ends."""
    desk.console.ask(Request(asks="calibrate", by=desk.caller.title, sheet=given))
    return done("Calibration has begun.")


@router.post("/step", status_code=202)
def take_step(given: Turn, desk: Maintaining) -> Done:
    """Say that the target lies as it should."""
    desk.console.ask(Request(asks="proceed", number=given.turn))
    return done("Taking the picture.")


@router.post("/result")
def keep_calibration(desk: Maintaining) -> Done:
    """Put the result to use. Templates stay as they are."""
    desk.console.ask(Request(asks="keep-rig", by=desk.caller.title))
    return done("The terminal uses the new calibration.")


@router.delete("")
def cancel_calibration(desk: Maintaining) -> Done:
    """Give it up, and keep the old one."""
    desk.console.ask(Request(asks="drop-rig"))
    return done("The calibration is as it was.")
