"""Which day, workweek and pay period a moment belongs to."""

from calendar import monthrange
from datetime import date, datetime, timedelta
from typing import NamedTuple, get_args
from zoneinfo import ZoneInfo

from appliance.access.pay_rules import Weekday
from appliance.access.settings import Settings

ONE_DAY = timedelta(1)
YEARS = range(2000, 2100)  # in which hours can be worked


class Period(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def nearest(self, day: date) -> date:
        return min(max(day, self.first), self.last)


class Workdays:
    def __init__(self, settings: Settings) -> None:
        self.rules, self.zone = settings.attendance, ZoneInfo(settings.timezone)
        self._first_weekday = get_args(Weekday).index(self.rules.week_starts)

    def local(self, at: int) -> datetime:
        return datetime.fromtimestamp(at, self.zone)

    def start_of(self, day: date) -> int:
        return int(datetime.combine(day, self.rules.day_starts, self.zone).timestamp())

    def bounds(self, period: Period) -> tuple[int, int]:
        return self.start_of(period.first), self.start_of(period.last + ONE_DAY)

    def day_of(self, at: int) -> date:
        day = self.local(at).date()
        # By moments: the clock may pass a day's start twice, or never.
        return day if at >= self.start_of(day) else day - ONE_DAY

    def week_of(self, day: date) -> date:
        return day - timedelta((day.weekday() - self._first_weekday) % 7)

    def period_of(self, day: date) -> Period:
        rules = self.rules
        if rules.pay_period in ("weekly", "biweekly"):
            length = 14 if rules.first_period else 7
            first = day - timedelta((day - (rules.first_period or self.week_of(day))).days % length)
            return Period(first, first + timedelta(length - 1))
        month = Period(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))
        if rules.pay_period == "monthly":
            return month
        first_half = month._replace(last=day.replace(day=15))
        return first_half if first_half.holds(day) else month._replace(first=day.replace(day=16))

    def clock_time(self, at: int, day: date | None = None) -> str:
        """With its weekday if that is not `day`, and its zone if the clock shows it twice."""
        local = self.local(at)
        weekday = f"{local:%a} " if day and local.date() != day else ""
        is_twice = local.replace(fold=1 - local.fold).utcoffset() != local.utcoffset()
        zone = f" {local.tzname()}" if is_twice else ""
        return f"{weekday}{local.hour:02}:{local.minute:02}{zone}"
