"""The days, the people and the outcomes that a user chooses."""

from collections.abc import Sequence
from datetime import date

from appliance.access.person import folded
from appliance.access.records import Outcome
from appliance.attendance.timecard import Worker
from appliance.attendance.workdays import ONE_DAY, YEARS, Period
from appliance.errors import HandgateError, NotFoundError
from appliance.files.dates import read_date
from appliance.office.choices import Span
from appliance.store.home import Home
from appliance.store.timebook import Timebook

MOST_DAYS = 3700


def working_day(text: str) -> date:
    if (day := read_date(text)).year not in YEARS:
        raise HandgateError(f"{day} is not in the years {YEARS[0]} to {YEARS[-1]}")
    return day


def day_in_period(text: str | None, book: Timebook, now: int) -> date:
    current = book.period_of(book.workdays.day_of(now)).first
    named = {"this": current, "last": current - ONE_DAY}
    return named.get((text or "this").lower()) or working_day(text or "")


def period_of(span: Span, book: Timebook, now: int) -> Period:
    if not (span.first or span.last):
        return book.period_of(day_in_period(span.period, book, now))
    if span.period or not span.first:
        raise HandgateError("give a day to start from, with or without an end; or else a period")
    first = working_day(span.first)
    last = working_day(span.last) if span.last else max(first, book.workdays.day_of(now))
    period = Period(first, last)
    if period.last < period.first:
        raise HandgateError(f"the last day, {period.last}, is before the first, {period.first}")
    if (period.last - period.first).days >= MOST_DAYS:
        raise HandgateError(f"a report covers at most {MOST_DAYS:,} days")
    return period


def workers_with(home: Home, ids: Sequence[str]) -> list[Worker]:
    """Everyone, if none is given. Those who have been removed still have time cards."""
    if ids and all(map(home.people.was_ever_known, ids)):  # UUIDs, which name one holder of an ID
        return [*map(home.timebook.worker, ids)]
    workers = home.timebook.workers_like(ids) if ids else home.timebook.workers()
    known = {folded(each.id) for each in workers if each.id}
    for typed_id in ids:
        if folded(typed_id) not in known:
            raise NotFoundError(f"nobody has had the ID {typed_id[:40]!r}")
    wanted = {*map(folded, ids)}
    return [each for each in workers if not ids or folded(each.id) in wanted]


def uuids_with(home: Home, ids: Sequence[str]) -> list[str]:
    """Of whoever has had one of these. 42 finds 0042."""
    return [each.uuid for each in workers_with(home, ids)] if ids else []


def read_outcome(text: str) -> Outcome:
    try:
        return Outcome(text.lower().replace("-", " ").replace("_", " "))
    except ValueError as error:
        raise HandgateError(f"an outcome is one of: {', '.join(Outcome)}") from error
