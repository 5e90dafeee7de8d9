"""Reads time cards out of the journal, a person at a time, however long it has grown."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from appliance.access.pay_rules import AttendanceSettings
from appliance.access.records import Details, Outcome
from appliance.access.settings import Settings
from appliance.attendance.approvals import Approval, Lock, count_in
from appliance.attendance.figures import Figures
from appliance.attendance.ledger import OF_PERIODS, Ledger, ledger_of, noon_of, punch_from
from appliance.attendance.punches import Leave, Punch
from appliance.attendance.scope import Scope
from appliance.attendance.timecard import Timecard, Worker, timecard
from appliance.attendance.workdays import ONE_DAY, Period, Workdays
from appliance.errors import HandgateError, NotFoundError
from appliance.store.database import Database
from appliance.store.journal import Entry, Journal, Wanted
from appliance.store.people import AFTER

_WORKER = ", ".join(Worker._fields)
_ON_A_CARD = "FROM events INDEXED BY time_cards WHERE person IS ? AND at >= ? AND at < ?"


class Timebook:
    def __init__(self, database: Database, journal: Journal, settings: Settings) -> None:
        self.workdays = Workdays(settings)
        self._database, self._journal = database, journal

    def workers(self, after: str | None = None, most: int = -1) -> list[Worker]:
        """Those who have been removed too; by ID, and in turn if several have had one."""
        query = f"SELECT {_WORKER} FROM people WHERE {AFTER} ORDER BY rank, rowid LIMIT ?2"
        return [*map(Worker._make, self._database.rows(query, after, most))]

    def workers_like(self, ids: Iterable[str]) -> list[Worker]:
        """In the same order: whoever has had one of these, but for its zeros and its case."""
        bare = json.dumps([each.lstrip("0") for each in ids])
        ranks = "SELECT char(65 + length(value)) || lower(value) FROM json_each(?)"
        query = f"SELECT {_WORKER} FROM people WHERE rank IN ({ranks}) ORDER BY rank, rowid"
        return [*map(Worker._make, self._database.rows(query, bare))]

    def worker(self, uuid: str) -> Worker:
        for row in list(self._database.rows(f"SELECT {_WORKER} FROM people WHERE uuid = ?", uuid)):
            return Worker(*row)
        raise NotFoundError("there is no such person")

    def ledger(self, person: str, since: int, before: int) -> Ledger:
        query = f"SELECT sequence, at, outcome, details {_ON_A_CARD}"
        rows = self._database.rows(query, person, since, before)
        try:
            ledger = ledger_of((number, at, x, from_json(text)) for number, at, x, text in rows)
            ledger.unplaced = [*map(as_punch, self.unplaced("person", person))]
        except (KeyError, TypeError, ValueError) as error:
            raise HandgateError("a punch is damaged: `handgate audit` names it") from error
        return ledger

    def unplaced(self, column: str, value: object, most: int = -1) -> list[Entry]:
        query = f"SELECT sequence FROM unplaced WHERE {column} = ? ORDER BY sequence LIMIT ?"
        return self._journal.chosen(query, value, most)

    def has_unplaced(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM unplaced"))

    def unfinished(self) -> list[str]:
        """The kinds of large change that are only partly written."""
        return list(from_json(self._database.value("SELECT unfinished FROM terminal")))

    def set_unfinished(self, kind: str, is_unfinished: bool) -> None:
        with self._database.transaction():
            kinds = {*self.unfinished()} - {kind} | ({kind} if is_unfinished else set())
            self._database.change("UPDATE terminal SET unfinished = ?", json.dumps(sorted(kinds)))

    def history(self, person: str, since: int, before: int) -> list[tuple[int, Entry]]:
        """Every event behind a ledger, with its moment."""
        source = f"{_ON_A_CARD} AND outcome != ?"
        values = (person, since, before, Outcome.HOURS_APPROVED)
        rows = list(self._database.rows(f"SELECT at, sequence {source}", *values))
        chosen = self._journal.chosen(f"SELECT sequence {source}", *values)
        entries = {each.sequence: each for each in chosen}
        return [(at, entries[number]) for at, number in rows]

    def moment_of(self, number: int) -> int | None:
        at: int | None = self._database.value("SELECT at FROM events WHERE sequence = ?", number)
        return at

    def locks(self) -> list[Lock]:
        locks = dict[Period, Lock]()
        for entry in self._journal.entries(Wanted(outcomes=OF_PERIODS)):
            details: dict[str, Any] = entry.record.details
            period = Period(*(date.fromisoformat(details[end]) for end in ("from", "to")))
            if "overruled" in details:
                continue
            locks = {each: lock for each, lock in locks.items() if not each.overlaps(period)}
            if entry.record.outcome is Outcome.PAY_PERIOD_APPROVED:
                moments = range(details["since"], details["until"])
                workdays = _workdays(details["zone"], details["rules"])
                unseen = frozenset(from_json(details.get("unseen", "[]")))
                seen = details["through"], workdays, details["batch"], unseen
                locks[period] = Lock(period, moments, entry.sequence, *seen)
        return [locks[period] for period in sorted(locks)]

    def period_of(self, day: date) -> Period:
        """As it was approved; or else as the settings have it, less any days that have been."""
        first, last = self.workdays.period_of(day)
        for period in (lock.period for lock in self.locks()):
            if period.holds(day):
                return period
            if period.last < day:
                first = max(first, period.last + ONE_DAY)
            else:
                last = min(last, period.first - ONE_DAY)
        return Period(first, last)

    def lock_on(
        self, person: str, entry: Punch | Leave, locks: list[Lock] | None = None
    ) -> Lock | None:
        locks = self.locks() if locks is None else locks
        if isinstance(entry, Leave):
            return next((each for each in locks if each.period.holds(entry.day)), None)
        near = (x for x in locks if x.is_near(entry.at, entry.at))
        return next((each for each in near if self._approval(person, each).covers(entry)), None)

    def late(self, workers: Iterable[Worker] | None = None) -> Counter[Period]:
        """How many of their punches, or everyone's, await a supervisor in each approved period."""
        wanted = {each.uuid for each in workers or ()}
        rows = self._database.rows("SELECT person, at FROM late")
        moments = [at for person, at in rows if workers is None or person in wanted]
        return count_in(self.locks(), moments)

    def of_nobody(self, since: int, before: int) -> list[Punch]:
        """Those made under an ID or card that nobody has."""
        query = f"SELECT sequence {_ON_A_CARD}"
        return [*map(as_punch, self._journal.chosen(query, None, since, before))]

    def timecards(
        self, period: Period, now: int, workers: Iterable[Worker] | None = None
    ) -> Iterator[Timecard]:
        """Of those who have anything in the period."""
        scope = Scope(period, self.workdays, self.locks())
        for worker in self.workers() if workers is None else workers:
            ledger = self.ledger(worker.uuid, *scope.window)
            approved = {each: self._approval(worker.uuid, each) for each in scope.locks}
            was_paid = any(each.days for each in approved.values())
            if ledger.punches or ledger.leave or ledger.unplaced or was_paid:
                card = timecard(worker, ledger, scope, now, approved)
                if card.days:
                    yield card

    def _approval(self, person: str, lock: Lock) -> Approval:
        batch = "json_extract(details, '$.batch')"
        query = f"SELECT details {_ON_A_CARD} AND outcome = ? AND {batch} = ?"
        at = noon_of(lock.period.first)
        text = self._database.value(query, person, at, at + 1, Outcome.HOURS_APPROVED, lock.batch)
        if not text:
            return Approval(lock, {}, range(0), 0)
        details = from_json(text)
        days = {
            date.fromisoformat(day): Figures(*x) for day, x in from_json(details["days"]).items()
        }
        return Approval(lock, days, range(details["since"], details["until"]), details["out"])


@lru_cache
def _workdays(zone: str, rules: str) -> Workdays:
    attendance = AttendanceSettings.model_validate_json(rules)
    return Workdays(Settings(timezone=zone, attendance=attendance))


def as_punch(entry: Entry) -> Punch:
    """One that was made at the terminal, at the time that its clock showed."""
    return punch_from(entry.sequence, entry.stamp.at, entry.record.details)


def frozen(card: Timecard) -> Details:
    """As `_approval` reads it."""
    figures = {str(when): day.figures for when, day in card.days.items()}
    days = {when: [x.jobs, x.leave, x.gain, x.deducted] for when, x in figures.items()}
    text = json.dumps(days, separators=(",", ":"))
    return {"days": text, "since": card.paid.start, "until": card.paid.stop, "out": card.last_out}
