"""Opens the SQLite database and brings its schema up to date."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from appliance.errors import NEWER, HandgateError, NewerError
from appliance.store.schema import APPLICATION_ID, MIGRATIONS

BUSY_SECONDS = 30.0
MOST_LOG_BYTES = 8 << 20  # that the write-ahead log keeps, after a large transaction
_REMEDY = ": `handgate restore` a backup"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)


class Database:
    def __init__(self, path: Path, migrations: Sequence[Sequence[str]] = MIGRATIONS) -> None:
        """Opens an existing file; an empty one becomes a new database."""
        self.has_met_damage = self.is_unwritable = False  # the second, until it has written again
        self._path = path
        with self._named_errors():
            uri = f"{path.absolute().as_uri()}?mode=rw"
            self._connection = sqlite3.connect(
                uri,
                BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,  # the steps of one web request run on any thread, in turn
                uri=True,
            )
            self._inode = path.stat().st_ino
        try:
            for pragma in (
                "journal_mode=WAL",
                "synchronous=FULL",
                "foreign_keys=ON",
                "secure_delete=ON",
                f"journal_size_limit={MOST_LOG_BYTES}",
            ):
                self.value(f"PRAGMA {pragma}")
            if self._version() and self.value("PRAGMA application_id") != APPLICATION_ID:
                raise HandgateError(f"{path} is not the database of any Handgate release")
            if self._version() != len(migrations):
                self._migrate(migrations)
        except HandgateError:
            self.close()  # or its log and locks would outlive a file that is then put back
            raise

    @property
    def is_replaced(self) -> bool:
        """SQLite would go on committing to a file that has been deleted."""
        try:
            return self._path.stat().st_ino != self._inode
        except OSError:
            return True

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *values: object) -> Iterator[tuple[Any, ...]]:
        with self._named_errors():
            yield from self._connection.execute(query, values)

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, if there is one."""
        with self._named_errors():
            return (self._connection.execute(query, values).fetchone() or (None,))[0]

    def change(self, statement: str, *values: object) -> int:
        """How many rows it changed."""
        with self.transaction() as connection:
            return connection.execute(statement, values).rowcount

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk when the outermost block ends, or not there at all."""
        with self._named_errors():
            if self._connection.in_transaction:
                yield self._connection
                return
            if self.is_replaced:
                raise HandgateError(f"{self._path} has been deleted or replaced")
            before = self._connection.total_changes
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection
            self.is_unwritable &= self._connection.total_changes == before

    def wait_at_most(self, seconds: float) -> None:
        """For another process to finish writing."""
        self.value(f"PRAGMA busy_timeout={round(1000 * seconds)}")

    def forget_pages(self) -> None:
        """SQLite keeps a damaged one in its cache, even once the file's is sound again."""
        with suppress(HandgateError):
            self.value("PRAGMA shrink_memory")

    def owe_a_scrub(self) -> None:
        self.change("UPDATE terminal SET unscrubbed = unscrubbed + 1")

    def scrub(self) -> bool:
        """Empties the log, if it holds what has been destroyed. False if anyone is in the way."""
        if not (owed := self.value("SELECT unscrubbed FROM terminal")):
            return True
        # Emptying it shuts out the door's own writes, so that must neither wait nor copy much.
        patience = self.value("PRAGMA busy_timeout") / 1000
        self.wait_at_most(0)
        try:
            if any(self.value(f"PRAGMA wal_checkpoint({x})") for x in ("PASSIVE", "TRUNCATE")):
                return False
        finally:
            self.wait_at_most(patience)
        self.change("UPDATE terminal SET unscrubbed = 0 WHERE unscrubbed = ?", owed)
        return True

    def _version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _migrate(self, migrations: Sequence[Sequence[str]]) -> None:
        with self.transaction() as connection:
            version = self._version()  # again: another process may have got here first
            if version > len(migrations):
                raise NewerError(f"{self._path} {NEWER}")
            for migration in migrations[version:]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version={len(migrations)}")

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:  # SQLite's own message, which quotes a damaged schema
            raise HandgateError(f"{self._path} is damaged") from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            self.has_met_damage |= code in _DAMAGED
            self.is_unwritable |= code in _UNWRITABLE
            remedy = _REMEDY if code in _DAMAGED else ""
            raise HandgateError(f"{self._path}: {error}{remedy}") from error


def check_whole(path: Path) -> None:
    """It reads every page, up to the first that is damaged."""
    with closing(Database(path)) as database:
        if (verdict := database.value("PRAGMA quick_check(1)")) != "ok":
            raise HandgateError(f"{path} is damaged ({' '.join(verdict.split())}){_REMEDY}")
