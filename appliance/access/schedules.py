"""Weekly hours, by the clock on the wall, and the holidays that take a day's place."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from appliance.errors import HandgateError

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "holidays")
WEEK = HOLIDAY = 7
DAY_MINUTES = 24 * 60
MOST_SPANS = 200
_SETS = {"daily": range(WEEK), "weekdays": range(5), "weekends": range(5, WEEK)}
_TIME = r"([0-9]{1,2})(?:[:.]?([0-9]{2}))?(?: ?([ap])m\b)?"
_PART = re.compile(rf"([a-z][a-z, -]*?)?[ ,]*{_TIME} ?- ?{_TIME}(?![0-9])[ ,;]*")
_EXAMPLE = '"Mon-Fri 08:00-18:00, Sat 09:00-13:00"'


class Span(NamedTuple):
    day: int  # on which it starts
    start: int  # minutes from that day's midnight
    end: int  # likewise, so it is over a day's worth if the span runs through the night


@dataclass(frozen=True)
class Schedule:
    name: str
    spans: tuple[Span, ...]
    unlocks: bool = False  # whether the door stands unlocked, once someone has come in
    rings: bool = False  # whether the shift bell marks each span's start and end

    def covers(self, local: datetime, is_holiday: Callable[[date], bool]) -> bool:
        return any(x.start <= minute < x.end for x, minute in self._spans_at(local, is_holiday))

    def starts_or_ends(self, local: datetime, is_holiday: Callable[[date], bool]) -> bool:
        return any(minute in (x.start, x.end) for x, minute in self._spans_at(local, is_holiday))

    def _spans_at(
        self, local: datetime, is_holiday: Callable[[date], bool]
    ) -> Iterator[tuple[Span, int]]:
        """Today's and yesterday's, each with the minutes since its own midnight."""
        for back in (0, 1):
            began = local.date() - timedelta(back)
            day = HOLIDAY if is_holiday(began) else began.weekday()
            minute = back * DAY_MINUTES + local.hour * 60 + local.minute
            yield from ((span, minute) for span in self.spans if span.day == day)

    @property
    def hours(self) -> str:
        """As `read_hours` reads them."""
        return ", ".join(_parts(self.spans)) or "never"


def read_hours(text: str) -> tuple[Span, ...]:
    rest = " ".join(text.lower().replace("\N{EN DASH}", "-").split()).replace(" to ", "-")
    if len(rest) > 30 * MOST_SPANS:
        raise HandgateError(f"a schedule has at most {MOST_SPANS} spans")
    if rest == "never":
        return ()
    spans: set[Span] = set()
    days: list[int] = []
    while rest or not spans:
        if not (part := _PART.match(rest)) or not (days := _days(part[1]) if part[1] else days):
            raise HandgateError(f"cannot read the hours {rest[:40]!r}: write them as {_EXAMPLE}")
        start, end = _minutes(*part.group(2, 3, 4)), _minutes(*part.group(5, 6, 7))
        # Neither 9-5 nor 1-5pm is meant as it could be read.
        is_plain = part[7] or (part[5][0] == "0" and not part[4]) or int(part[5]) > 9
        if bool(part[4]) != bool(part[7]) or (0 < end < start < 13 * 60 and not is_plain):
            raise HandgateError(f"{part[0].strip(' ,;')!r} needs the 24-hour clock, or am and pm")
        if start in (end, DAY_MINUTES):
            raise HandgateError(f"{part[0].strip(' ,;')!r} is no span: a whole day is 00:00-24:00")
        spans |= {Span(day, start, end + DAY_MINUTES * (end < start)) for day in days}
        rest = rest[part.end() :]
    if len(spans) > MOST_SPANS:
        raise HandgateError(f"a schedule has at most {MOST_SPANS} spans")
    return tuple(sorted(spans))


def _days(text: str) -> list[int]:
    days: list[int] = []
    for word in re.findall(r"[^, ]+", re.sub(" ?- ?", "-", text)):
        first, dash, last = word.partition("-")
        if word in _SETS:
            days += _SETS[word]
        elif not dash:
            days.append(_day(word))
        elif HOLIDAY in (_day(first), _day(last)):
            raise HandgateError(f"{word!r} is no run of days: put a comma before the holidays")
        else:
            length = (_day(last) - _day(first)) % WEEK + 1
            days += [(_day(first) + step) % WEEK for step in range(length)]
    return days


def _day(word: str) -> int:
    for number, name in enumerate(DAYS):
        if len(word) > 1 and name.startswith(word):
            return number
    raise HandgateError(f"{word[:40]!r} is not a day: write the hours as {_EXAMPLE}")


def _minutes(hours: str, minutes: str | None, half: str | None) -> int:
    hour, minute = int(hours), int(minutes or 0)
    if minute > 59 or hour * 60 + minute > DAY_MINUTES or (half and not 1 <= hour <= 12):
        raise HandgateError(f"{hours}:{minute:02}{f' {half}m' if half else ''} is not a time")
    return (hour % 12 + 12 * (half == "p") if half else hour) * 60 + minute


def _parts(spans: tuple[Span, ...]) -> Iterator[str]:
    ordered = enumerate(sorted(spans, key=lambda span: (span.day == HOLIDAY, span[1:], span.day)))
    runs = groupby(ordered, lambda x: (x[1].day - x[0], x[1][1:], x[1].day == HOLIDAY))
    for run in sorted([span for _, span in run] for _, run in runs):
        days = "-".join(dict.fromkeys(DAYS[x.day][:3].title() for x in (run[0], run[-1])))
        _, start, end = run[0]
        end -= DAY_MINUTES * (end > DAY_MINUTES)
        yield f"{days} {start // 60:02}:{start % 60:02}-{end // 60:02}:{end % 60:02}"
