"""Schedules and holidays."""

from datetime import date

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from appliance.access.schedules import Schedule, read_hours
from appliance.errors import HandgateError, NotFoundError
from appliance.web.api.common import Done, Name, Why, done
from appliance.web.desk import Desk, Guarding, Reading

router = APIRouter(tags=["Schedules"])


class ScheduleShown(BaseModel):
    name: str
    hours: str
    unlocks: bool
    rings: bool


class Hours(Why):
    hours: str = Field(examples=["Mon-Fri 08:00-18:00, Sat 09:00-13:00"])
    unlocks: bool = Field(False, description="The door stands unlocked, from the first person in.")
    rings: bool = Field(False, description="The shift bell marks each start and end.")


class NewSchedule(Hours):
    name: str


class Holiday(BaseModel):
    day: date
    name: str


class NewHoliday(Why):
    day: date
    name: str = ""


@router.get("/schedules")
def list_schedules(desk: Reading) -> list[ScheduleShown]:
    """Every schedule."""
    return [
        ScheduleShown.model_validate(x, from_attributes=True)
        for x in desk.home.calendar.schedules()
    ]


@router.post("/schedules", status_code=201)
def add_schedule(given: NewSchedule, desk: Guarding) -> Done:
    """Add a schedule."""
    if not (name := given.name.strip()).strip("."):  # a browser would take those for a path's
        raise HandgateError("give the schedule a name")
    with desk.home.database.transaction():
        if desk.home.calendar.schedule(name):
            raise HTTPException(409, f"there is a schedule named {name} already: change that one")
        return _set(desk, name, given)


@router.put("/schedules/{name:path}")
def change_schedule(name: Name, given: Hours, desk: Guarding) -> Done:
    """Replace a schedule's hours."""
    with desk.home.database.transaction():
        if not desk.home.calendar.schedule(name):
            raise NotFoundError(f"no schedule is named {name!r}")
        return _set(desk, name, given)


@router.delete("/schedules/{name:path}")
def remove_schedule(name: Name, desk: Guarding) -> Done:
    """Remove a schedule that nobody has."""
    desk.home.calendar.remove_schedule(name, desk.act())
    return done(f"Removed {name}.")


@router.get("/holidays")
def list_holidays(desk: Reading) -> list[Holiday]:
    """Every holiday."""
    return [Holiday(day=day, name=name) for day, name in desk.home.calendar.holidays().items()]


@router.post("/holidays")
def add_holiday(given: NewHoliday, desk: Guarding) -> Done:
    """Make a day a holiday, on which only a schedule's holiday hours apply."""
    desk.home.calendar.set_holiday(given.day, given.name.strip(), desk.act(given.reason))
    return done(f"{given.day:%A} {given.day} is a holiday.")


@router.delete("/holidays/{day}")
def remove_holiday(day: date, desk: Guarding) -> Done:
    """Make it an ordinary day again."""
    desk.home.calendar.set_holiday(day, None, desk.act())
    return done(f"{day} is no longer a holiday.")


def _set(desk: Desk, name: str, given: Hours) -> Done:
    schedule = Schedule(name, read_hours(given.hours), given.unlocks, given.rings)
    desk.home.calendar.set_schedule(schedule, desk.act(given.reason))
    return done(f"{name}: {schedule.hours}.")
