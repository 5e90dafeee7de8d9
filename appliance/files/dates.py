"""Dates as people and spreadsheets write them. One that could be two days is never guessed at."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum
from functools import lru_cache

from appliance.errors import HandgateError

YEARS = range(1900, 10_000)
_DAY_NUMBER = re.compile(r"[0-9]{5}([.,][0-9]{1,20})?")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$", re.IGNORECASE)
_SHORT_YEAR = re.compile(r"(?P<rest>\w{1,2}[-/. ]\w{1,9}[-/. ])(?P<year>[0-9]{2})")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ", re.IGNORECASE)
_PLAIN = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


class Order(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class OrderError(HandgateError):
    """An `Order` would settle it."""


def order_shown_by(texts: Iterable[str]) -> Order | None:
    """That of the dates that can be read only one way, if they agree."""
    orders = {order for text in set(texts) if len(x := _readings(text)) == 1 for order in x}
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, order: Order | None = None) -> date:
    refuse_a_day_number(text)
    readings = _readings(text)
    if not readings and (short := _SHORT_YEAR.fullmatch(text)):
        if not order:
            raise OrderError(f"{text} could be in several orders: write it as 2030-12-25")
        readings = _in_this_century(short)
    days = {day for each, day in readings.items() if order in (None, each)}
    if len(days) > 1:
        raise OrderError(f"{text} could be {' or '.join(map(str, sorted(days)))}: write it so")
    if not days:
        raise HandgateError(f"{text[:40]!r} is not a date: write it as 2030-12-25")
    return days.pop()


def refuse_a_day_number(text: str) -> None:
    """It counts from 1900 or from 1904, and nothing says which."""
    if _DAY_NUMBER.fullmatch(text):
        raise HandgateError(f"{text} is not a date but a spreadsheet's day number: format it")


@lru_cache(4096)
def _readings(text: str) -> dict[Order, date]:
    words = " ".join(re.split(r"[-/., ]+", _WEEKDAY.sub("", _MIDNIGHT.sub("", text[:40])))).strip()
    if day := next(filter(None, (_parsed(words, form) for form in _PLAIN)), None):
        return dict.fromkeys(Order, day)
    if short := _SHORT_YEAR.fullmatch(words):
        could_start_with_the_year = _parsed(words, "%y %m %d")
        return {} if could_start_with_the_year else _in_this_century(short)
    forms = {Order.DAY_FIRST: "%d %m %Y", Order.MONTH_FIRST: "%m %d %Y"}
    return {order: day for order, form in forms.items() if (day := _parsed(words, form))}


def _in_this_century(short: re.Match[str]) -> dict[Order, date]:
    return _readings(f"{short['rest']}20{short['year']}")


def _parsed(words: str, form: str) -> date | None:
    if form == "%Y%m%d" and len(words) != len("20301225"):  # strptime would take 203011
        return None
    with suppress(ValueError):
        return day if (day := datetime.strptime(words, form).date()).year in YEARS else None
    return None
