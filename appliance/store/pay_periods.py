"""Approves a pay period, which freezes its hours in the journal, and reopens one."""

from datetime import date

from appliance.access.records import Act, Details, Outcome
from appliance.attendance.hours import Figures, total_of
from appliance.attendance.ledger import filed_at, noon_of
from appliance.attendance.workdays import ONE_DAY, Period
from appliance.errors import HandgateError
from appliance.store.home import Home
from appliance.store.timebook import frozen_days


def approve(home: Home, period: Period, act: Act) -> tuple[int, Figures]:
    """How many people it covers, and their hours."""
    book, now = home.timebook, act.stamp.at
    _check_open(home, period)
    if now < book.workdays.start_of(period.last + ONE_DAY):
        raise HandgateError(f"{period} has not ended")
    through, filed = home.journal.newest(), filed_at(noon_of(period.first))
    records, total, exceptions = [], Figures(), 0
    for card in book.timecards(period, now):  # before the transaction, which holds up the door
        if card.open:
            raise HandgateError(f"ID {card.worker.id} is still on a shift that began in {period}")
        exceptions, total = exceptions + len(card.problems), total_of([total, card.total])
        days = frozen_days(card)
        records.append(act.record(Outcome.HOURS_APPROVED, card.worker.uuid, **filed, days=days))
    if exceptions:
        raise HandgateError(
            f"{period} has open exceptions ({exceptions:,}):"
            f" see `handgate exceptions --period {period.first}`"
        )
    details: Details = {**_named(period), "through": through, "rules": book.rules_digest}
    with home.database.transaction():
        _check_open(home, period)
        approval = act.record(Outcome.PAY_PERIOD_APPROVED, None, **details)
        home.journal.extend([approval, *records], act.stamp)
    return len(records), total


def reopen(home: Home, day: date, act: Act) -> Period:
    with home.database.transaction():
        for lock in home.timebook.locks():
            if lock.period.holds(day):
                home.journal.note(act, Outcome.PAY_PERIOD_REOPENED, None, **_named(lock.period))
                return lock.period
    raise HandgateError(f"{day} is in no period that has been approved")


def _check_open(home: Home, period: Period) -> None:
    for lock in home.timebook.locks():
        if lock.period.overlaps(period):
            raise HandgateError(f"{lock.period} has been approved already")


def _named(period: Period) -> Details:
    return {"from": str(period.first), "to": str(period.last)}
