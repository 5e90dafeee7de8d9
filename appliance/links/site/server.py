"""The site's database as a terminal sees it. All that goes there is sealed, and opened here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from appliance.errors import HandgateError
from appliance.links.door import DoorNews
from appliance.links.settings import SiteSettings
from appliance.links.site.connection import Connection, answering, connected
from appliance.store.vault import Vault

VERSION = 1  # of schema.sql, and of all that is sealed in it
SILENT_SECONDS = 45.0

Mark = tuple[int, str]


class Head(NamedTuple):
    is_known: bool  # whether it has the mark that was asked about
    mark: int
    token: str
    events: int
    records: int
    roster: int
    complete_until: int
    laggard: str


class Fetched(NamedTuple):
    position: int
    key: str
    body: bytes | None  # None if it has been tampered with


class Offer(NamedTuple):
    key: str
    grade: int
    is_urgent: bool
    body: bytes


class Member(NamedTuple):
    door: str
    is_revoked: bool
    seen: datetime | None
    news: DoorNews | None  # only while it is in touch


def key_check(vault: Vault) -> bytes:
    return vault.digest("site key", b"")


def identify(connection: Connection, vault: Vault | None) -> str:
    """The site's ID, if this release can use it, and with that key."""
    with answering(connection):
        [(site, version, check)] = connection.execute("SELECT * FROM handgate.about()")
    if version != VERSION:
        raise HandgateError(f"the site has version {version}, and this Handgate {VERSION}: upgrade")
    if vault and check != key_check(vault):
        raise HandgateError("that key is not this site's")
    return str(site)


@contextmanager
def server_of(settings: SiteSettings) -> Iterator["Server"]:
    with connected(settings) as connection:
        yield Server(connection, Vault(bytes.fromhex(settings.key)))


class Server:
    def __init__(self, connection: Connection, vault: Vault) -> None:
        self.vault, self.site = vault, identify(connection, vault)
        self._connection = connection

    def head(self, mark: int = 0, token: str = "") -> Head:
        return Head(*self._call("head(%s, %s)", mark, token)[0])

    def events(self, after: int, last: int) -> list[Fetched]:
        return self._opened("event", self._call("events_between(%s, %s)", after, last))

    def records(self, after: int, last: int, most: int, only_urgent: bool = False) -> list[Fetched]:
        rows = self._call("records_between(%s, %s, %s, %s)", after, last, most, only_urgent)
        return self._opened("record", rows)

    def record(self, key: str) -> list[Fetched]:
        return self._opened("record", self._call("record_of(%s)", key))

    def add_events(self, bodies: dict[str, bytes], fetched: int | None = None) -> Mark | None:
        """By key. None if they were refused; schema.sql says when."""
        sealed = [self.vault.hide(f"event {key}", body) for key, body in bodies.items()]
        return self._mark("add_events(%b, %b, %s)", [*bodies], sealed, fetched)

    def put_records(self, offers: Sequence[Offer], fetched: int | None) -> Mark | None:
        keys, grades, urgencies, _ = map(list, zip(*offers, strict=True))
        sealed = [self.vault.hide(f"record {each.key}", each.body) for each in offers]
        return self._mark(
            "put_records(%b, %s, %b, %b, %s)", keys, grades, urgencies, sealed, fetched
        )

    def report(self, door: str, is_complete: bool, news: DoorNews) -> None:
        sealed = self.vault.hide(f"news {door}", news.model_dump_json().encode())
        self._call("report(%s, %s)", is_complete, sealed)

    def roster(self) -> list[Member]:
        members = []
        for door, is_revoked, seen, silence, sealed in self._call("roster()"):
            is_in_touch = seen and silence < SILENT_SECONDS and not is_revoked
            text = self.vault.reveal(f"news {door}", sealed) if is_in_touch else None
            news = DoorNews.model_validate_json(text) if text else None
            members.append(Member(door, is_revoked, seen, news))
        return members

    def _call(self, function: str, *values: object) -> list[tuple[Any, ...]]:
        with answering(self._connection):
            query = f"SELECT * FROM handgate.{function}"
            return self._connection.execute(query, values, binary=True).fetchall()

    def _mark(self, function: str, *values: object) -> Mark | None:
        return next(((mark, token) for mark, token in self._call(function, *values)), None)

    def _opened(self, kind: str, rows: list[tuple[Any, ...]]) -> list[Fetched]:
        return [Fetched(at, key, self.vault.reveal(f"{kind} {key}", x)) for at, key, x in rows]
