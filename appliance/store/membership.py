"""How far a terminal has got with its site."""

from typing import NamedTuple

from appliance.store.database import Database

ERA = 10_000  # marks, for each checkpoint that is kept
# The columns that a site shares, of each table but `people`. The first names the row. A schedule's
# others stay behind, or one schedule would unlock every door.
SHARED_COLUMNS = {
    "schedules": ("name", "hours"),
    "holidays": ("day", "name"),
    "door_groups": ("name", "doors", "restricted"),
}


class Standing(NamedTuple):
    id: str
    records: int
    resend_until: int
    complete_until: int
    laggard: str | None
    heard: int


class Checkpoint(NamedTuple):
    """At this mark the server had the journal up to `sent`, and we its events up to `fetched`."""

    mark: int = 0
    token: str = ""
    fetched: int = 0
    sent: int = 0


class Membership:
    def __init__(self, database: Database) -> None:
        self._database = database

    def standing(self) -> Standing | None:
        rows = list(self._database.rows(f"SELECT {', '.join(Standing._fields)} FROM site"))
        return Standing(*rows[0]) if rows else None

    def note(self, **values: int | str | None) -> None:
        changes = ", ".join(f"{name} = ?" for name in values)
        self._database.change(f"UPDATE site SET {changes}", *values.values())

    def begin(self, site: str, door: str) -> None:
        """Joining the same site again goes on from where it had got to."""
        with self._database.transaction() as connection:
            if not ((standing := self.standing()) and standing.id == site):
                self.end()
                connection.execute("INSERT INTO site (id) VALUES (?)", (site,))
                self.fall_back(Checkpoint())
            connection.execute("UPDATE terminal SET door = ?", (door,))

    def end(self) -> None:
        """What was agreed is kept: if the site is made again, it shows whose copy is the later."""
        with self._database.transaction() as connection:
            for table in ("site", "checkpoints", "unsent"):
                connection.execute(f"DELETE FROM {table}")

    def checkpoints(self) -> list[Checkpoint]:
        """The newest first."""
        query = "SELECT mark, token, fetched, sent FROM checkpoints ORDER BY era DESC"
        return [*map(Checkpoint._make, self._database.rows(query))]

    def save(self, checkpoint: Checkpoint) -> None:
        query = "REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)"
        self._database.change(query, checkpoint.mark // ERA, *checkpoint)

    def fall_back(self, checkpoint: Checkpoint) -> None:
        """The server may lack whatever came later, so every record is compared again."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM checkpoints WHERE mark > ?", (checkpoint.mark,))
            connection.execute(
                "UPDATE site SET records = 0, complete_until = 0, laggard = NULL,"
                " resend_until = (SELECT ifnull(max(sequence), 0) FROM events)"
            )
            connection.execute("UPDATE shared SET agreed = json_set(agreed, '$.is_held', 0)")
            for rows in (
                "SELECT 'people', uuid, folded_id IS NULL FROM people",
                *(f"SELECT '{x}', lower({y[0]}), 0 FROM {x}" for x, y in SHARED_COLUMNS.items()),
            ):
                connection.execute(f"REPLACE INTO unsent (kind, name, is_removal) {rows}")
            connection.execute(
                "INSERT OR IGNORE INTO unsent (kind, name) SELECT kind, name FROM shared"
            )

    def give_way_in_what_was_restored(self) -> None:
        """The site has heard what became of those changes: its word stands, unless it is laxer."""
        restored = "(kind, name) IN (SELECT kind, name FROM unsent WHERE is_restored)"
        with self._database.transaction():
            if self._database.change(f"DELETE FROM shared WHERE {restored}"):
                self.note(records=0)

    def unsent(self, most: int, only_removals: bool = False) -> list[tuple[str, str]]:
        """Of records, by kind and name."""
        where = "WHERE is_removal" if only_removals else ""
        return [*self._database.rows(f"SELECT kind, name FROM unsent {where} LIMIT ?", most)]

    def set_unsent(self, kind: str, name: str, is_unsent: bool) -> None:
        self._database.change(
            "INSERT OR IGNORE INTO unsent (kind, name) VALUES (?, ?)"
            if is_unsent
            else "DELETE FROM unsent WHERE (kind, name) = (?, ?)",
            *(kind, name),
        )

    def end_haste(self, kind: str, name: str) -> None:
        """The server has been told of this removal."""
        query = "UPDATE unsent SET is_removal = 0 WHERE (kind, name) = (?, ?)"
        self._database.change(query, kind, name)

    def shared(self, kind: str, name: str) -> tuple[str | None, str | None]:
        """As agreed with the site, and as last offered to it."""
        query = "SELECT agreed, offered FROM shared WHERE (kind, name) = (?, ?)"
        return next(iter(list(self._database.rows(query, kind, name))), (None, None))

    def share(self, kind: str, name: str, agreed: str | None, offered: str | None) -> None:
        query = "REPLACE INTO shared VALUES (?, ?, ?, ?)"
        self._database.change(query, kind, name, agreed, offered)
