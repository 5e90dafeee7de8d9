"""Times of day as people write them. One that a zone has twice, or never, is not guessed at."""

import re
from datetime import datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from appliance.attendance.workdays import YEARS
from appliance.errors import HandgateError
from appliance.files.dates import Order, read_date, refuse_a_day_number

_MOMENT = re.compile(
    r"(?:(?P<day>.*?[0-9])(?:,?\s+(?:at\s+)?|T))?"
    r"(?P<time>[0-9]{1,2}(?:[:.h][0-9]{2}(?:[:.][0-9]{2}(?:[.,][0-9]+)?)?|(?=\s*[ap])))"
    r"\s*(?:(?P<half>[ap])\.?m?\.?)?\s*(?P<offset>Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)?",
    re.IGNORECASE,
)
MAX_LENGTH = 60


def day_in(text: str) -> str:
    """The part of a moment that is its date, if it has one."""
    return (parts["day"] or "") if (parts := _MOMENT.fullmatch(text[:MAX_LENGTH])) else ""


def readings_of(text: str, zone: ZoneInfo, order: Order | None = None, day: str = "") -> list[int]:
    """One moment; or two, in the hour that the clocks repeat. `day` serves if it has no date."""
    if day and re.fullmatch("[0-9]{4}", text):  # 0800
        text = f"{text[:2]}:{text[2:]}"
    parts = _MOMENT.fullmatch(text) if len(text) <= MAX_LENGTH else None
    refuse_a_day_number(text)
    if day and not parts:
        raise HandgateError(f"{text[:40]!r} is not a time: write it as 17:00")
    if not (parts and (day := parts["day"] or day)):
        raise HandgateError(f"{text[:40]!r} is not a date and time: write it as 2030-12-25 08:00")
    if (date := read_date(day, order)).year not in YEARS:
        raise HandgateError(f"{date} is not in the years {YEARS[0]} to {YEARS[-1]}")
    try:
        local = datetime.combine(date, time()) + _since_midnight(parts["time"], parts["half"])
        if offset := parts["offset"]:
            offset = "Z" if offset.isalpha() else offset
            return [int(datetime.fromisoformat(f"{local}{offset}").timestamp())]
    except ValueError as error:
        raise HandgateError(f"{text!r} is not a time of day") from error
    first, second = (int(local.replace(tzinfo=zone, fold=x).timestamp()) for x in (0, 1))
    if first > second:
        raise HandgateError(f"{local} never came in {zone}: the clocks went forward past it")
    return [first] if first == second else [first, second]


def only_reading(readings: list[int], zone: ZoneInfo) -> int:
    if len(readings) > 1:
        both = " or ".join(datetime.fromtimestamp(x, zone).isoformat(" ") for x in readings)
        raise HandgateError(f"the clocks went back, so that time came twice: write {both}")
    return readings[0]


@lru_cache(4096)
def _since_midnight(digits: str, half: str | None) -> timedelta:
    hour, minute, second, fraction, *_ = (*re.split("[:.,hH]", digits), "0", "0", "0")
    hours = int(hour)
    if half and not 1 <= hours <= 12:
        raise ValueError(digits)
    hours = hours % 12 + 12 * (half.lower() == "p") if half else hours
    # A spreadsheet's 08:00 may be held as 07:59:59.9997.
    seconds = int(second) + fraction.startswith("99")
    since = timedelta(hours=hours, minutes=int(minute), seconds=seconds)
    if int(minute) > 59 or int(second) > 59 or since > timedelta(1):
        raise ValueError(digits)
    return since
