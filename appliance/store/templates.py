"""People's templates, each under a key that can be destroyed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from appliance.errors import PersonError
from appliance.geometry.arrays import Floats
from appliance.matching.template import Template
from appliance.store.database import Database
from appliance.store.vault import Vault

SAMPLED = 1000
_SEALED = "SELECT person, wrapped, sealed FROM templates JOIN template_keys USING (slot)"


class Changes(NamedTuple):
    hands: dict[str, Floats]  # by UUID
    gone: list[str]  # destroyed, or will not open
    unopened: int
    revision: int  # the last one read
    are_the_last: bool


class Templates:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def of(self, person: str) -> Template | None:
        rows = list(self._database.rows(f"{_SEALED} WHERE person = ?", person))
        return self._vault.unseal(rows[0][1], rows[0][2], person) if rows else None

    def has(self, person: str) -> bool:
        return self._slot(person) is not None

    def owners(self) -> set[str]:
        return {x for (x,) in self._database.rows("SELECT person FROM templates WHERE slot")}

    def __iter__(self) -> Iterator[tuple[str, Template]]:
        """By UUID, and so in no order that means anything. Leaves out one that will not open."""
        for person in sorted(self.owners()):
            with suppress(PersonError):
                if template := self.of(person):
                    yield person, template

    def hand_of(self, person: str) -> Floats | None:
        """The template's millimetres; None if it will not open."""
        return self._hands(self._database.rows(f"{_SEALED} WHERE person = ?", person)).get(person)

    def damaged(self) -> list[str]:
        """Those in a sample whose templates will not open."""
        sample = list(self._database.rows(f"{_SEALED} LIMIT ?", SAMPLED))
        opened = self._hands(sample)
        return [person for person, *_ in sample if person not in opened]

    def changes_since(self, revision: int, most: int) -> Changes:
        query = (
            "SELECT revision, person, wrapped, sealed FROM templates"
            " LEFT JOIN template_keys USING (slot) WHERE revision > ? ORDER BY revision LIMIT ?"
        )
        rows = list(self._database.rows(query, revision, most))
        kept = [row[1:] for row in rows if row[2]]
        hands = self._hands(kept)
        gone = [row[1] for row in rows if row[1] not in hands]
        last = rows[-1][0] if rows else revision
        return Changes(hands, gone, len(kept) - len(hands), last, len(rows) < most)

    def put(self, person: str, template: Template) -> None:
        """Under a new key. The old one is destroyed."""
        with self._database.transaction() as connection:
            self.destroy(person)
            query = "INSERT INTO template_keys (wrapped) VALUES (?)"
            connection.execute(query, (wrapped := self._vault.new_key(),))
            slot = self._database.value("SELECT last_insert_rowid()")
            self._write(person, slot, self._vault.seal(wrapped, template, person))

    def adapt(self, person: str, template: Template) -> None:
        """One that has been destroyed meanwhile stays so."""
        with self._database.transaction():
            if slot := self._slot(person):
                key = self._database.value("SELECT wrapped FROM template_keys WHERE slot = ?", slot)
                self._write(person, slot, self._vault.seal(key, template, person))

    def destroy(self, person: str) -> bool:
        """Whether there was one. Its key is in the log until `Database.scrub`."""
        with self._database.transaction() as connection:
            if slot := self._slot(person):
                query = (
                    "UPDATE template_keys SET wrapped = zeroblob(length(wrapped)) WHERE slot = ?"
                )
                connection.execute(query, (slot,))
                self._write(person, None, None)
                connection.execute("DELETE FROM margins WHERE person = ?", (person,))
                self._database.owe_a_scrub()
        return bool(slot)

    def _slot(self, person: str) -> int | None:
        slot: int | None = self._database.value(
            "SELECT slot FROM templates WHERE person = ?", person
        )
        return slot

    def _write(self, person: str, slot: int | None, sealed: bytes | None) -> None:
        query = "REPLACE INTO templates (person, slot, sealed) VALUES (?, ?, ?)"
        self._database.change(query, person, slot, sealed)

    def _hands(self, rows: Iterable[tuple[Any, ...]]) -> dict[str, Floats]:
        hands = {}
        for person, wrapped_key, sealed in rows:
            with suppress(PersonError):
                hands[person] = self._vault.unseal_hand(wrapped_key, sealed, person)
        return hands
