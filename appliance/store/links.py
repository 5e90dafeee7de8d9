"""Each link to another system: its settings, its place in the journal, and what it has parked."""

import json
import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple

from appliance.access.records import Act, Outcome
from appliance.errors import HandgateError, NotFoundError
from appliance.store.database import Database
from appliance.store.journal import Journal
from appliance.store.vault import Vault

SITE = "site"  # the name of the link to the site's database
MOST_LINKS = 20
MOST_CAUSE = 300  # characters
UNANSWERED = "?"  # in place of a receipt: the other system may or may not have the event
UNTRIED = "not tried yet"


class Link(NamedTuple):
    name: str
    settings: dict[str, Any]  # empty if they will not open
    cursor: int
    fault: str | None


class Parked(NamedTuple):
    link: str
    sequence: int
    cause: str


class Links:
    def __init__(self, database: Database, vault: Vault, journal: Journal) -> None:
        self._database, self._vault, self._journal = database, vault, journal

    def all(self) -> list[Link]:
        return self._links("1")

    def named(self, name: str) -> Link:
        for link in self._links("name = ?", name):
            return link
        raise NotFoundError(f"no link is named {name[:40]!r}")

    def put(self, name: str, settings: Mapping[str, Any], cursor: int, act: Act) -> None:
        # With a stamp, so that the service starts afresh even if nothing else differs.
        text = json.dumps({**settings, "revision": secrets.token_hex(4)}).encode()
        with self._database.transaction():
            if len(self._links("name != ?", name)) >= MOST_LINKS:
                raise HandgateError(f"there can be at most {MOST_LINKS} links")
            for old in self._links("name = ?", name):
                if old.settings.get("address") != settings["address"]:  # perhaps another system
                    query = "UPDATE receipts SET receipt = ? WHERE link = ? AND receipt NOT NULL"
                    self._database.change(query, UNANSWERED, name)
            self._database.change(
                "INSERT INTO links VALUES (?1, ?2, ?3, ?4)"
                " ON CONFLICT DO UPDATE SET settings = ?2, cursor = ?3, fault = ?4",
                *(name, self._vault.hide("link", text), cursor, UNTRIED),
            )
            self._journal.note(act, Outcome.LINK, link=name, kind=settings["kind"])

    def remove(self, name: str, act: Act) -> None:
        with self._database.transaction():
            self._database.change("DELETE FROM links WHERE name = ?", self.named(name).name)
            self._journal.note(act, Outcome.LINK, link=name, changed="removed")

    def advance(self, name: str, cursor: int, since: int | None = None) -> None:
        """Unless it has been moved from `since` meanwhile."""
        query = "UPDATE links SET cursor = ? WHERE name = ? AND cursor = ifnull(?, cursor)"
        self._database.change(query, cursor, name, since)

    def report(self, name: str, fault: str | None) -> bool:
        """Whether that is news."""
        fault = fault and fault[:MOST_CAUSE]
        if is_news := fault != self._database.value("SELECT fault FROM links WHERE name = ?", name):
            self._database.change("UPDATE links SET fault = ? WHERE name = ?", fault, name)
        return bool(is_news)

    def park(self, name: str, sequence: int, cause: str) -> None:
        query = "REPLACE INTO parked VALUES (?, ?, ?, 0)"
        self._database.change(query, name, sequence, cause[:MOST_CAUSE])

    def unpark(self, name: str, sequence: int | None = None) -> int:
        """That one, or all; and how many."""
        query = "DELETE FROM parked WHERE link = ?1 AND sequence = ifnull(?2, sequence)"
        return self._database.change(query, name, sequence)

    def dismiss(self, name: str, sequence: int | None, act: Act) -> int:
        with self._database.transaction():
            if count := _some(self.unpark(self.named(name).name, sequence), name, sequence):
                self._journal.note(act, Outcome.LINK, link=name, dismissed=count)
        return count

    def retry(self, name: str, sequence: int | None = None) -> int:
        query = "UPDATE parked SET is_due = 1 WHERE link = ?1 AND sequence = ifnull(?2, sequence)"
        return _some(self._database.change(query, self.named(name).name, sequence), name, sequence)

    def due(self, name: str, most: int) -> list[int]:
        query = (
            "SELECT sequence FROM parked INDEXED BY parked_and_due"
            " WHERE link = ? AND is_due ORDER BY sequence LIMIT ?"
        )
        return [number for (number,) in self._database.rows(query, name, most)]

    def parked(self, name: str, after: int = 0, most: int = -1) -> list[Parked]:
        query = (
            "SELECT link, sequence, cause FROM parked"
            " WHERE link = ? AND sequence > ? ORDER BY sequence LIMIT ?"
        )
        return [*map(Parked._make, self._database.rows(query, name, after, most))]

    def count_parked(self, name: str) -> int:
        return int(self._database.value("SELECT count(*) FROM parked WHERE link = ?", name))

    def receipt(self, name: str, sequence: int) -> str | None:
        """What the other system calls an event that it has taken."""
        query = "SELECT receipt FROM receipts WHERE link = ? AND sequence = ?"
        receipt: str | None = self._database.value(query, name, sequence)
        return receipt

    def keep_receipt(self, name: str, sequence: int, receipt: str | None) -> None:
        self._database.change("REPLACE INTO receipts VALUES (?, ?, ?)", name, sequence, receipt)

    def _links(self, condition: str, *values: object) -> list[Link]:
        query = f"SELECT name, settings, cursor, fault FROM links WHERE {condition} ORDER BY name"
        return [
            Link(name, json.loads(self._vault.reveal("link", hidden) or "{}"), *rest)
            for name, hidden, *rest in list(self._database.rows(query, *values))
        ]


def _some(count: int, name: str, sequence: int | None) -> int:
    if sequence and not count:
        raise NotFoundError(f"{name} has not parked event {sequence}")
    return count
