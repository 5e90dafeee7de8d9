"""Who is enrolled, and their templates."""

from collections.abc import Iterator
from contextlib import suppress
from uuid import uuid4

from appliance.errors import PersonError
from appliance.geometry.arrays import Floats
from appliance.matching.template import Template
from appliance.store.database import Database
from appliance.store.journal import append_within
from appliance.store.vault import Vault
from appliance.terminal.messages import Details, Outcome, Record
from appliance.terminal.stamp import Stamp


class People:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault
        self._opened: dict[bytes, Floats] = {}  # by wrapped key, which every write renews

    def uuid_of(self, typed_id: str) -> str | None:
        rows = list(self._database.rows("SELECT uuid FROM people WHERE id = ?", typed_id))
        return rows[0][0] if rows else None

    def ids(self) -> dict[str, str]:
        """Each person's ID, by their UUID."""
        return dict(self._database.rows("SELECT uuid, id FROM people"))

    def template_of(self, person: str) -> Template | None:
        query = "SELECT wrapped_key, sealed FROM templates WHERE person = ?"
        rows = list(self._database.rows(query, person))
        return self._vault.unseal(rows[0][0], rows[0][1], person) if rows else None

    def templates(self) -> Iterator[tuple[str, Template]]:
        """By UUID, and so in no order that means anything. Leaves out one that will not open."""
        for person in sorted(self.ids()):
            with suppress(PersonError):
                if template := self.template_of(person):
                    yield person, template

    def hands(self) -> dict[str, Floats]:
        """Likewise, each template's millimetres. Opens only those that changed since last time."""
        owners = dict(self._database.rows("SELECT wrapped_key, person FROM templates"))
        self._opened = {key: hand for key, hand in self._opened.items() if key in owners}
        for key in owners.keys() - self._opened.keys():
            with suppress(PersonError):
                if template := self.template_of(owners[key]):
                    self._opened[key] = template.millimetres
        return {owners[key]: hand for key, hand in self._opened.items()}

    def adapt(self, person: str, template: Template) -> None:
        with self._database.transaction() as connection:
            query = "UPDATE templates SET wrapped_key = ?, sealed = ? WHERE person = ?"
            connection.execute(query, (*self._vault.seal(template, person), person))

    def enrol(
        self, typed_id: str, template: Template, stamp: Stamp, resembles: str | None = None
    ) -> None:
        """Adds the person or replaces their template, and journals it: all or nothing."""
        with self._database.transaction() as connection:
            person = self.uuid_of(typed_id) or str(uuid4())
            connection.execute("INSERT OR IGNORE INTO people VALUES (?, ?)", (person, typed_id))
            sealed = self._vault.seal(template, person)
            connection.execute("REPLACE INTO templates VALUES (?, ?, ?)", (person, *sealed))
            details: Details = {"resembles": resembles} if resembles else {}
            append_within(connection, Record(Outcome.ENROLLED, person, details), stamp)
