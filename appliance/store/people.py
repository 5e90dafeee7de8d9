"""Who is known to the terminal. Each change is journalled in the transaction that makes it."""

import math
import secrets
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import date
from hashlib import sha256
from typing import Any, NamedTuple

from appliance.access.person import Entry, Level, Person, Side, check_payroll_id, folded
from appliance.access.records import Act, Detail, Details, Outcome
from appliance.access.settings import Settings
from appliance.access.stamp import Stamp
from appliance.access.wiegand import Card, spellings
from appliance.errors import HandgateError, PersonError
from appliance.matching.template import Template
from appliance.store.database import Database
from appliance.store.journal import Journal, Wanted
from appliance.store.names import Names
from appliance.store.templates import Templates
from appliance.store.vault import DIGEST_BYTES, Vault

_FIELDS = [each.name for each in fields(Person)]
_COLUMNS = ", ".join(_FIELDS)
_SAVE = (
    f"INSERT INTO people ({_COLUMNS}, folded_id) VALUES ({'?, ' * len(_FIELDS)}?)"
    f" ON CONFLICT (uuid) DO UPDATE SET {', '.join(f'{x} = excluded.{x}' for x in _FIELDS[:-1])},"
    " folded_id = excluded.folded_id"
)
# Those who are listed after the UUID ?1; or everyone, if that is null.
AFTER = (
    "(rank, rowid) > (SELECT ifnull(max(rank), ''), ifnull(max(rowid), 0)"
    " FROM people WHERE uuid = ?1)"
)
# The journal says only that these changed.
IDENTIFYING = {"id", "name", "card", "pin", "payroll_id"}
UNIQUE = {"id": "ID", "card": "card", "payroll_id": "payroll ID"}  # as messages put them
DESTROYED = "destroyed "  # starts an enrolment's name, once it has no template


class Stored(NamedTuple):
    person: Person
    is_removed: bool
    enrolment: str | None


class People:
    def __init__(
        self,
        database: Database,
        vault: Vault,
        journal: Journal,
        templates: Templates,
        settings: Settings,
    ) -> None:
        self._database, self._vault, self._journal = database, vault, journal
        self._templates, self._settings, self._names = templates, settings, Names(database)

    def with_id(self, typed_id: str) -> Person | None:
        return self._one("folded_id = ? AND id = ?", folded(typed_id), typed_id)

    def meant_by(self, typed_id: str) -> Person | None:
        """Even without its zeros. That opens no door, but it keeps a punch from being nobody's."""
        return self._one("folded_id = ?", folded(typed_id))

    def with_uuid(self, uuid: str) -> Person | None:
        return self._one("uuid = ? AND folded_id NOT NULL", uuid)

    def with_card(self, card: Card) -> Person | None:
        return next(filter(None, (self._one("card = ?", name) for name in card.names)), None)

    def __iter__(self) -> Iterator[Person]:
        return self.listed()

    def listed(self, after: str | None = None, most: int = -1) -> Iterator[Person]:
        return self._all(
            f"{AFTER} AND +folded_id NOT NULL ORDER BY rank, rowid LIMIT ?2", after, most
        )

    def search(self, text: str, most: int) -> list[Person]:
        """By ID first, and then by name."""
        found = [self.meant_by(text), *map(self.with_uuid, self._names.search(text, most))]
        return [*dict.fromkeys(filter(None, found))][:most]

    def counts(self) -> tuple[int, int]:
        """Of everyone, and of those with a template."""
        [(people, enrolled)] = self._database.rows("SELECT people, enrolled FROM terminal")
        return people, enrolled

    def ever_with_id(self, typed_id: str) -> list[str]:
        """The UUIDs of whoever has had it, in turn."""
        rows = self._database.rows("SELECT uuid FROM people WHERE id = ?", typed_id)
        return self.in_turn([uuid for (uuid,) in rows])

    def in_turn(self, holders: list[str]) -> list[str]:
        """By their removals: a site's people arrive in any order, but their events do not."""

        def turn(uuid: str) -> tuple[bool, float]:
            removal = self._journal.first(Wanted([uuid], [Outcome.REMOVED]))
            return bool(self.with_uuid(uuid)), removal.sequence if removal else math.inf

        return sorted(holders, key=turn) if len(holders) > 1 else holders

    def id_of(self, uuid: str | None) -> str | None:
        """Even if they have been removed, unless they have been forgotten too."""
        return self._database.value("SELECT id FROM people WHERE uuid = ?", uuid) or None

    def was_ever_known(self, uuid: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM people WHERE uuid = ?", uuid))

    def name_of(self, uuid: str) -> str:
        return str(self._database.value("SELECT name FROM people WHERE uuid = ?", uuid))

    def administrators(self) -> list[Person]:
        """Those who could sign in at the terminal."""
        staff = self._all("level > 0 AND level = ? AND enabled", Level.ADMINISTRATOR)
        needs_no_pin = self._settings.household
        return [x for x in staff if self._templates.has(x.uuid) and (x.pin or needs_no_pin)]

    def unused_number(self) -> str:
        """An ID that nobody has ever had."""
        return str((self._database.value("SELECT max(CAST(id AS INTEGER)) FROM people") or 0) + 1)

    def pin_digest(self, uuid: str, pin: str) -> bytes:
        """Keyed, and not slow: no hash is slow enough to protect so few digits."""
        return self._vault.wrap_pin(sha256(f"{uuid} {pin}".encode()).digest()[:DIGEST_BYTES])

    def stored(self, uuid: str) -> Stored | None:
        query = f"SELECT {_COLUMNS}, folded_id IS NULL, enrolment FROM people WHERE uuid = ?"
        for *row, is_removed, enrolment in list(self._database.rows(query, uuid)):
            return Stored(_person(tuple(row)), bool(is_removed), enrolment)
        return None

    def rivals(self, person: Person) -> Iterator[tuple[str, Person]]:
        """Each detail that nobody may share, with whoever else has it."""
        wanted = [("id", "folded_id", folded(person.id))]
        wanted += [("card", "card", x) for x in (spellings(person.card) if person.card else ())]
        wanted += [("payroll_id", "payroll_id", person.payroll_id)] if person.payroll_id else []
        for detail, column, value in wanted:
            others = f"{column} = ? AND uuid != ? AND +folded_id NOT NULL"
            if holder := self._one(others, value, person.uuid):
                yield detail, holder

    def check(self, person: Person) -> None:
        person.check()
        query = "SELECT 1 FROM people WHERE uuid = ? AND folded_id IS NULL"
        if self._database.value(query, person.uuid):
            raise HandgateError(f"ID {person.id} has been removed")
        for detail, holder in self.rivals(person):
            if detail != "id":
                raise HandgateError(f"that {UNIQUE[detail]} belongs to ID {holder.id}")
            taken = "is in use" if holder.id == person.id else f"would be taken for {holder.id}"
            raise HandgateError(f"ID {person.id} {taken}")
        if not self.meant_by(person.id):
            self.check_fit(person.id)

    def save(self, person: Person, act: Act) -> Outcome | None:
        """Adds or changes them; None if there was nothing to do."""
        with self._database.transaction():
            if (old := self._one("uuid = ?", person.uuid)) == person:
                return None
            if not (old and person == replace(old, enabled=False)):  # whatever a merge has left
                self.check(person)
            self.overwrite(old, person)
            outcome = Outcome.CHANGED if old else Outcome.ADDED
            self._journal.note(act, outcome, person.uuid, **_differences(old, person))
            if old and person.entry is Entry.CARD_AND_PIN:
                self.destroy_template(person.uuid, act._replace(reason="enters with no hand"))
        return outcome

    def enrol(self, person: Person, template: Template, act: Act, **details: Detail) -> None:
        with self._database.transaction():
            word = self._journal.latest(
                Wanted([person.uuid], [Outcome.CONSENTED, Outcome.WITHDREW])
            )
            if person.entry is Entry.CARD_AND_PIN or (word and word.outcome is Outcome.WITHDREW):
                raise PersonError("they have just chosen not to use a hand", person.uuid)
            self.save(person, act)
            self.put_template(person.uuid, template, secrets.token_hex(8), act.stamp)
            self._journal.note(act, Outcome.ENROLLED, person.uuid, **details)

    def overwrite(self, old: Person | None, new: Person, is_removed: bool = False) -> None:
        """Like the next two, it checks nothing and journals nothing: its caller has."""
        self._database.change(_SAVE, *_row(new), None if is_removed else folded(new.id))
        self._names.rename(new.uuid, old.name if old else "", "" if is_removed else new.name)
        if is_removed:
            self._database.owe_a_scrub()

    def put_template(self, uuid: str, template: Template, enrolment: str, now: Stamp) -> None:
        self._templates.put(uuid, template)
        query = "UPDATE people SET last_seen = '', enrolment = ? WHERE uuid = ?"
        self._database.change(query, enrolment, uuid)
        self.note_use(uuid, now)

    def drop_template(self, uuid: str, enrolment: str | None) -> bool:
        """Whether there was one."""
        query = "UPDATE people SET last_seen = NULL, enrolment = ? WHERE uuid = ?"
        self._database.change(query, enrolment, uuid)
        return self._templates.destroy(uuid)

    def note_use(self, uuid: str, now: Stamp) -> None:
        """Never as earlier than the last sweep. The next one brings the future back to its day."""
        swept = self._database.value("SELECT swept FROM terminal") or ""
        day = max(str(now.utc.date() if now.trusted else date.max), swept)
        query = "UPDATE people SET last_seen = ?1 WHERE uuid = ?2 AND last_seen != ?1"
        self._database.change(query, day, uuid)

    def note_use_elsewhere(self, uuid: str, then: Stamp) -> None:
        query = "UPDATE people SET last_seen = ?1 WHERE uuid = ?2 AND last_seen < ?1"
        self._database.change(query, str(then.utc.date() if then.trusted else date.max), uuid)

    def destroy_template(self, uuid: str, act: Act) -> None:
        with self._database.transaction():
            if self.drop_template(uuid, DESTROYED + secrets.token_hex(8)):
                self._journal.note(act, Outcome.DESTROYED, uuid)

    def withdraw(self, uuid: str, act: Act) -> None:
        with self._database.transaction():
            self._journal.note(act, Outcome.WITHDREW, uuid)
            self.destroy_template(uuid, act._replace(reason="consent withdrawn"))

    def remove(self, uuid: str, act: Act, forget: bool = False) -> None:
        """Their IDs and name stay, for their events and last pay, unless they are forgotten."""
        with self._database.transaction():
            if (old := self._one("uuid = ?", uuid)) is None:
                raise HandgateError("there is nobody to remove")
            left = Person("", enabled=False, uuid=uuid)
            if not forget:
                left = replace(left, id=old.id, name=old.name, payroll_id=old.payroll_id)
            self.overwrite(old, left, is_removed=True)
            self._journal.note(act, Outcome.REMOVED, uuid, forgotten=forget)
            self.destroy_template(uuid, act._replace(reason="removed"))

    def give_payroll_id(self, uuid: str, payroll_id: str | None, act: Act) -> None:
        """To someone who has been removed, and is still owed their last hours."""
        if payroll_id:
            check_payroll_id(payroll_id)
        with self._database.transaction():
            query = "UPDATE people SET payroll_id = ? WHERE uuid = ?"
            self._database.change(query, payroll_id, uuid)
            self._journal.note(act, Outcome.CHANGED, uuid, changed="payroll_id")

    def check_fit(self, typed_id: str) -> None:
        """For the panel, and for the keypad."""
        if self._settings.panel:
            self._settings.panel.card_for(typed_id)
        digits = None if self._settings.household else self._settings.visit.id_digits
        if digits and len(typed_id) != digits:
            raise HandgateError(f"IDs here have {digits} digits, and {typed_id} has not")

    def _one(self, condition: str, *values: object) -> Person | None:
        return next(self._all(condition, *values), None)

    def _all(self, condition: str, *values: object) -> Iterator[Person]:
        query = f"SELECT {_COLUMNS} FROM people WHERE {condition}"
        return map(_person, list(self._database.rows(query, *values)))


def _row(person: Person) -> list[object]:
    values = (getattr(person, name) for name in _FIELDS)
    return [each.isoformat() if isinstance(each, date) else each for each in values]


def _person(row: tuple[Any, ...]) -> Person:
    typed_id, name, level, enabled, entry, hand, card, pin, threshold, schedule, *rest = row
    kinds = Level(level), bool(enabled), Entry(entry), Side(hand)
    first, last = (day and date.fromisoformat(day) for day in rest[:2])
    return Person(typed_id, name, *kinds, card, pin, threshold, schedule, first, last, *rest[2:])


def _differences(old: Person | None, new: Person) -> Details:
    old = old or Person(new.id, new.name, uuid=new.uuid)
    changed = {x: getattr(new, x) for x in _FIELDS if getattr(old, x) != getattr(new, x)}
    details: Details = {
        f"new_{name}": str(value) if isinstance(value, date | Level) else value
        for name, value in changed.items()
        if name not in IDENTIFYING
    }
    unsaid = ", ".join(name for name in changed if name in IDENTIFYING)
    return details | {"changed": unsaid} if unsaid else details
