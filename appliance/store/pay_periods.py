"""Approves a pay period, which freezes its hours in the journal, and reopens one."""

import secrets
from datetime import date

from appliance.access.records import Act, Details, Outcome
from appliance.attendance.approvals import REACH
from appliance.attendance.figures import Figures, total_of
from appliance.attendance.ledger import filed_at, noon_of
from appliance.attendance.problems import Trouble
from appliance.attendance.wording import left_unfinished
from appliance.attendance.workdays import ONE_DAY, Period
from appliance.errors import HandgateError
from appliance.store.home import Home
from appliance.store.pace import in_slices
from appliance.store.timebook import frozen


class UnresolvedError(HandgateError):
    pass


def approve(home: Home, period: Period, act: Act) -> tuple[int, Figures]:
    """How many people it covers, and their hours."""
    book, now = home.timebook, act.stamp.at
    _check_open(home, period)
    end, vouched = book.workdays.bounds(period)[1], home.journal.last_trusted_time()
    if now < end:
        raise HandgateError(f"{period} has not ended")
    if vouched and vouched.timestamp() < end and not act.stamp.trusted:
        raise HandgateError(f"nothing vouches for the clock, so {period} may not have ended")
    for kind in book.unfinished():
        raise HandgateError(left_unfinished(kind))
    through, batch = home.journal.newest(), {"batch": secrets.token_hex(6)}
    filed = filed_at(noon_of(period.first)) | batch
    records, total, exceptions, last_outs = [], Figures(), 0, dict[str, int]()
    for card in book.timecards(period, now):
        if card.open:
            raise HandgateError(f"ID {card.worker.id} is still on a shift that began in {period}")
        exceptions, total = exceptions + len(card.problems), total_of([total, card.total])
        last_outs[card.worker.uuid] = card.last_out
        records.append(
            act.record(Outcome.HOURS_APPROVED, card.worker.uuid, **filed, **frozen(card))
        )
    if exceptions:
        raise UnresolvedError(f"{period} has open exceptions ({exceptions:,}): resolve them first")
    _check_neighbours(home, period, now, last_outs)
    rules = book.workdays.rules.model_dump_json(exclude={"jobs"})
    # These count for nothing until an approval names their batch, here or at another terminal.
    in_slices(home, records, lambda some: home.journal.extend(some, act.stamp))
    with home.database.transaction():
        _check_open(home, period)
        details = _named(period, _moments(home, period))
        details |= {"through": through, "zone": home.settings.timezone, "rules": rules}
        approval = act.record(Outcome.PAY_PERIOD_APPROVED, None, **details, **batch)
        home.journal.extend([approval], act.stamp)
    return len(records), total


def reopen(home: Home, day: date, act: Act) -> Period:
    with home.database.transaction():
        for lock in home.timebook.locks():
            if lock.period.holds(day):
                details = _named(lock.period, lock.moments)
                home.journal.note(act, Outcome.PAY_PERIOD_REOPENED, None, **details)
                return lock.period
    raise HandgateError(f"{day} is in no period that has been approved")


def _check_open(home: Home, period: Period) -> None:
    for lock in home.timebook.locks():
        if lock.period.overlaps(period):
            raise HandgateError(f"{lock.period} has been approved already")


def _check_neighbours(home: Home, period: Period, now: int, last_outs: dict[str, int]) -> None:
    """A workweek or a night can lie across two periods, and nobody reads an approved one again."""
    _, end = home.timebook.workdays.bounds(period)
    around = Period(period.first - REACH, period.last + 7 * ONE_DAY)
    for lock in (each for each in home.timebook.locks() if each.period.overlaps(around)):
        for card in home.timebook.timecards(Period(*map(around.nearest, lock.period)), now):
            night = range(end, last_outs.get(card.worker.uuid, 0) + 1)
            for when, (trouble, punch, *_) in card.problems:
                if trouble is Trouble.CHANGED or (
                    trouble is Trouble.LATE and punch and punch.at in night
                ):
                    raise HandgateError(
                        f"the hours of ID {card.worker.id} on {when} have changed since"
                        f" {lock.period} was approved, and bear on these: reopen that period too"
                    )


def _moments(home: Home, period: Period) -> range:
    """It meets its approved neighbours exactly, even if days began at another time then."""
    after = period.last + ONE_DAY
    since, until = home.timebook.workdays.bounds(period)
    for lock in home.timebook.locks():
        since = lock.moments.stop if lock.period.last + ONE_DAY == period.first else since
        until = lock.moments.start if lock.period.first == after else until
    return range(since, until)


def _named(period: Period, moments: range) -> Details:
    days: Details = {"from": str(period.first), "to": str(period.last)}
    return days | {"since": moments.start, "until": moments.stop}
