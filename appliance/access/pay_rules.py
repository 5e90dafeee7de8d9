"""The tables of config.toml that say how punches become paid hours."""

import re
from datetime import date, time
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    field_validator,
    model_validator,
)

from appliance.geometry.rig import Table

MOST_SHIFT_HOURS = 48

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Hours = Annotated[StrictFloat, Field(ge=0, le=24)]
Minutes = Annotated[StrictInt, Field(ge=0, le=240)]
EarningsCode = Annotated[StrictStr, Field(pattern="^[A-Za-z0-9]{1,3}$")]


class AttendanceSettings(Table):
    """A limit or a length of 0 turns its rule off."""

    week_starts: Weekday = "monday"
    day_starts: time = time(0)
    overnight: Literal["start", "split"] = "start"
    pay_period: Literal["weekly", "biweekly", "semimonthly", "monthly"] = "weekly"
    first_period: date | None = None  # the first day of any biweekly one
    longest_shift_hours: Annotated[StrictFloat, Field(ge=4, le=MOST_SHIFT_HOURS)] = 16.0
    ask_after_hours: Hours = 10.0
    weekly_overtime_hours: Annotated[StrictFloat, Field(ge=0, le=168)] = 40.0
    daily_overtime_hours: Hours = 0.0
    daily_double_hours: Hours = 0.0
    paid_break_minutes: Minutes = 20
    meal_minutes: Minutes = 0
    meal_after_hours: Hours = 6.0
    round_minutes: Literal[0, 1, 5, 6, 10, 15] = 0
    jobs: dict[StrictStr, Annotated[StrictStr, Field(max_length=40)]] = Field(default_factory=dict)

    @field_validator("jobs", mode="before")
    @classmethod
    def _are_numbered(cls, jobs: object) -> object:
        if isinstance(jobs, dict) and not all(re.fullmatch("[0-9]{1,14}", x) for x in jobs):
            raise ValueError('write each as its number and its name: 10 = "Assembly"')
        return jobs

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if (self.pay_period == "biweekly") != bool(self.first_period):
            raise ValueError(
                'pay_period = "biweekly" and first_period, the first day of any one, go together'
            )
        if self.first_period and f"{self.first_period:%A}".lower() != self.week_starts:
            raise ValueError(
                f"first_period is a {self.first_period:%A}, and week_starts is {self.week_starts}"
            )
        if self.day_starts.tzinfo:
            raise ValueError('day_starts is a local time, such as "04:00"')
        if 0 < self.daily_double_hours < self.daily_overtime_hours:
            raise ValueError("daily_double_hours is less than daily_overtime_hours")
        return self


class PayrollSettings(Table):
    company_code: Annotated[StrictStr, Field(pattern="^([A-Za-z0-9]{2}[A-Za-z0-9_]?)?$")] = ""
    uses_our_ids: StrictBool = False  # for whoever has no payroll ID
    double_time_code: EarningsCode = "D"
    vacation_code: EarningsCode = "V"
    sick_code: EarningsCode = "S"
    holiday_code: EarningsCode = "H"
