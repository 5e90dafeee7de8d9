"""Schedules and holidays."""

from datetime import date

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.access.schedules import Schedule, read_hours
from appliance.web.api.common import Done, Name, Why, done
from appliance.web.desk import Guarding, Reading

router = APIRouter(tags=["Schedules"])


class ScheduleShown(BaseModel):
    name: str
    hours: str
    unlocks: bool
    rings: bool


class NewSchedule(Why):
    name: str = Field(pattern=r"[^\s./]")
    hours: str = Field(examples=["Mon-Fri 08:00-18:00, Sat 09:00-13:00"])
    unlocks: bool = Field(False, description="The door stands unlocked, from the first person in.")
    rings: bool = Field(False, description="The shift bell marks each start and end.")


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


@router.post("/schedules")
def set_schedule(given: NewSchedule, desk: Guarding) -> Done:
    """Make a schedule, or replace the one of that name."""
    schedule = Schedule(given.name.strip(), read_hours(given.hours), given.unlocks, given.rings)
    desk.home.calendar.set_schedule(schedule, desk.act(given.reason))
    return done(f"{schedule.name}: {schedule.hours}.")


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
