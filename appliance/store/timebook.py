"""Reads time cards out of the journal, a person at a time, however long it has grown."""

import json
from collections.abc import Iterable, Iterator
from datetime import date
from hashlib import sha256
from typing import Any

from pydantic_core import from_json

from appliance.access.person import folded
from appliance.access.records import Outcome
from appliance.access.settings import Settings
from appliance.attendance.hours import Figures
from appliance.attendance.ledger import Ledger, ledger_of, noon_of, punch_from
from appliance.attendance.punches import Punch
from appliance.attendance.timecard import Lock, Timecard, Worker, timecard, window_of
from appliance.attendance.workdays import Period, Workdays
from appliance.errors import HandgateError
from appliance.store.database import Database
from appliance.store.journal import Entry, Journal, Wanted

_ON_A_CARD = "FROM events INDEXED BY time_cards WHERE person = ? AND at >= ? AND at < ?"
_NOT_RULES = {"jobs", "pay_period", "first_period"}  # they change nobody's hours


class Timebook:
    def __init__(self, database: Database, journal: Journal, settings: Settings) -> None:
        self.workdays = Workdays(settings)
        self._database, self._journal, self._settings = database, journal, settings

    @property
    def rules_digest(self) -> str:
        rules = self._settings.attendance.model_dump_json(exclude=_NOT_RULES, exclude_defaults=True)
        return sha256(f"{self._settings.timezone} {rules}".encode()).hexdigest()[:12]

    def workers(self) -> list[Worker]:
        """Those who have been removed too; by ID, and in turn if several have had one."""
        rows = self._database.rows("SELECT uuid, id, name, payroll_id FROM people ORDER BY rowid")
        return sorted(map(Worker._make, rows), key=lambda x: (len(key := folded(x.id)), key))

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
        numbers = list(self._database.rows(query, value, most))
        return [entry for (number,) in numbers if (entry := self._journal.entry(number))]

    def has_unplaced(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM unplaced"))

    def history(self, person: str, since: int, before: int) -> list[tuple[int, Entry]]:
        """Every event behind a ledger, with its moment."""
        query = f"SELECT at, sequence {_ON_A_CARD} AND outcome != ?"
        rows = list(self._database.rows(query, person, since, before, Outcome.HOURS_APPROVED))
        return [(at, entry) for at, number in rows if (entry := self._journal.entry(number))]

    def moment_of(self, number: int) -> int | None:
        at: int | None = self._database.value("SELECT at FROM events WHERE sequence = ?", number)
        return at

    def locks(self) -> list[Lock]:
        locks, digest = dict[Period, Lock](), self.rules_digest
        outcomes = (Outcome.PAY_PERIOD_APPROVED, Outcome.PAY_PERIOD_REOPENED)
        for entry in self._journal.entries(Wanted(outcomes=outcomes)):
            details: dict[str, Any] = entry.record.details
            period = Period(*(date.fromisoformat(details[end]) for end in ("from", "to")))
            locks.pop(period, None)
            if entry.record.outcome is Outcome.PAY_PERIOD_APPROVED:
                is_current = details["rules"] == digest
                locks[period] = Lock(period, entry.sequence, details["through"], is_current)
        return sorted(locks.values())

    def timecards(
        self, period: Period, now: int, workers: Iterable[Worker] | None = None
    ) -> Iterator[Timecard]:
        """Of those who have anything in the period."""
        locks = [each for each in self.locks() if each.period.overlaps(period)]
        window = window_of(period, self.workdays)
        for worker in self.workers() if workers is None else workers:
            ledger = self.ledger(worker.uuid, *window)
            approved = {each: self._approved(worker.uuid, each) for each in locks}
            if ledger.punches or ledger.leave or ledger.unplaced or any(approved.values()):
                card = timecard(worker, ledger, period, self.workdays, now, approved)
                if card.days:
                    yield card

    def _approved(self, person: str, lock: Lock) -> dict[date, Figures]:
        query = f"SELECT details {_ON_A_CARD} AND outcome = ? AND sequence > ?"
        at = noon_of(lock.period.first)
        text = self._database.value(query, person, at, at + 1, Outcome.HOURS_APPROVED, lock.number)
        days = json.loads(json.loads(text)["days"]) if text else {}
        return {date.fromisoformat(day): Figures(*figures) for day, figures in days.items()}


def as_punch(entry: Entry) -> Punch:
    """One that was made at the terminal, at the time that its clock showed."""
    return punch_from(entry.sequence, entry.stamp.at, entry.record.details)


def frozen_days(card: Timecard) -> str:
    """As `_approved` reads them."""
    figures = {str(when): day.figures for when, day in card.days.items()}
    days = {when: [x.jobs, x.leave, x.gain, x.deducted] for when, x in figures.items()}
    return json.dumps(days, separators=(",", ":"))
