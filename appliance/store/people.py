"""Who is enrolled, and their templates."""

from uuid import uuid4

from appliance.matching.template import Template
from appliance.store.database import Database
from appliance.store.journal import append_within
from appliance.store.vault import Vault
from appliance.terminal.messages import Outcome, Record
from appliance.terminal.stamp import Stamp


class People:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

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

    def enrol(self, typed_id: str, template: Template, stamp: Stamp) -> None:
        """Adds the person or replaces their template, and journals it: all or nothing."""
        with self._database.transaction() as connection:
            person = self.uuid_of(typed_id) or str(uuid4())
            connection.execute("INSERT OR IGNORE INTO people VALUES (?, ?)", (person, typed_id))
            sealed = self._vault.seal(template, person)
            connection.execute("REPLACE INTO templates VALUES (?, ?, ?)", (person, *sealed))
            append_within(connection, Record(Outcome.ENROLLED, person), stamp)
