"""The append-only record of what happened. It names people by UUID only.

In a site it holds the other terminals' events too, in the order of their arrival. So an event's
sequence number is this terminal's own, and its key is the same everywhere.

Each event is sealed together with a link to the one before. Only the newest link is stored, and
making another takes the master key, so not even the last events can go unnoticed.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from appliance.access.records import Act, Detail, Outcome, Record
from appliance.access.rules import Refusal
from appliance.access.stamp import ClockSource, Stamp
from appliance.errors import HandgateError, PersonError
from appliance.store.database import Database
from appliance.store.vault import Vault

PAGE = 2000  # events read at once: a reader that lingers would hold up a scrub
HERE = ""  # in place of a door's name
_SEALED = (
    "sequence, epoch, utc, clock_source, boot_id, monotonic, outcome, person, details, actor,"
    " door, origin"
)
_COLUMNS = f"{_SEALED}, key"
_INSERT = f"INSERT INTO events ({_SEALED}, seal) VALUES ({', '.join('?' * 13)})"
_ADVANCE = (  # never back, or one late writer could vouch for a clock that has jumped
    "UPDATE terminal SET link = ?1, last_trusted ="
    " iif(?2 IS NULL OR julianday(last_trusted) > julianday(?2), last_trusted, ?2)"
)
_SUSPENDING = ("all clear", "lockdown", "tamper", "tamper excused")
_LAST_OF_EACH = "SELECT " + ", ".join(
    "(SELECT ifnull(max(sequence), 0) FROM events INDEXED BY suspensions"
    f" WHERE door = ?1 AND outcome IN {_SUSPENDING} AND outcome = '{each}')"
    for each in _SUSPENDING
)


@dataclass(frozen=True)
class Entry:
    epoch: str
    sequence: int
    stamp: Stamp
    record: Record
    door: str
    key: str


class Wanted(NamedTuple):
    """What is left out matches every event."""

    people: Collection[str] = ()
    outcomes: Collection[Outcome] = ()
    since: datetime | None = None
    before: datetime | None = None
    by: Collection[str] = ()
    doors: Collection[str] = ()


EVERYTHING = Wanted()


class Journal:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def begin(self) -> None:
        """With a link that cannot be put back by whoever empties the journal."""
        query = "UPDATE terminal SET link = ?, key_check = ?"
        self._database.change(query, self._link(b""), self._vault.check)

    def renew_epoch(self) -> None:
        """The folder may be a copy, whose numbers the original has gone on to use."""
        self._database.change("UPDATE terminal SET epoch = lower(hex(randomblob(16)))")

    def append(self, record: Record, stamp: Stamp) -> None:
        with self.recording(record, stamp):
            pass

    @contextmanager
    def recording(self, record: Record, stamp: Stamp) -> Iterator[None]:
        """In one transaction with whatever the block writes."""
        try:
            with self._database.transaction():
                yield
                self.extend([record], stamp)
        except HandgateError as error:
            raise PersonError(
                f"could not record '{record.outcome}': {error}", record.person
            ) from error

    def extend(self, records: Iterable[Record], stamp: Stamp) -> None:
        """All of them, or none."""
        self._write(records, stamp, HERE, None)

    def adopt(self, record: Record, stamp: Stamp, door: str, key: str) -> None:
        """One that another terminal recorded."""
        self._write([record], stamp, door, key)

    def note(
        self, act: Act, outcome: Outcome, person: str | None = None, **details: Detail
    ) -> None:
        self.append(act.record(outcome, person, **details), act.stamp)

    def last_trusted_time(self) -> datetime | None:
        utc = self._database.value("SELECT last_trusted FROM terminal")
        with suppress(TypeError, ValueError):  # none yet; or damaged, until the next event
            return datetime.fromisoformat(utc).astimezone(UTC)
        return None

    def confirm_clock(self, act: Act) -> None:
        """Whatever earlier events say the time has been."""
        with self._database.transaction():
            self._database.change("UPDATE terminal SET last_trusted = NULL")
            self.note(act, Outcome.CLOCK_CONFIRMED)

    def suspension(self) -> Refusal | None:
        """What has happened at this door since its last all-clear."""
        is_locked_down, cleared = False, 0
        # Under its own name come the events that a restore had lost. They end nothing later.
        for door in sorted({HERE, self._database.value("SELECT door FROM terminal") or HERE}):
            [(clear, lockdown, tamper, excused)] = self._database.rows(_LAST_OF_EACH, door)
            cleared = max(cleared, clear)
            if tamper > max(cleared, excused):
                return Refusal.TAMPER
            is_locked_down |= lockdown > cleared
        return Refusal.LOCKDOWN if is_locked_down else None

    def latest(self, wanted: Wanted) -> Record | None:
        return next((x.record for x in self.entries(wanted, self.before_last(1, wanted))), None)

    def first(self, wanted: Wanted) -> Entry | None:
        where, values = _conditions(wanted)
        return next(
            iter(self.chosen(f"SELECT min(sequence) FROM events WHERE {where}", *values)), None
        )

    def entry(self, sequence: int) -> Entry | None:
        return next(iter(self.chosen("?", sequence)), None)

    def readable(self, sequence: int) -> Entry | None:
        with suppress(HandgateError):
            return self.entry(sequence)
        return None

    def sequence_of(self, key: str) -> int | None:
        number: int | None = self._database.value("SELECT sequence FROM events WHERE key = ?", key)
        return number

    def key_of(self, sequence: int) -> str:
        return self._database.value("SELECT key FROM events WHERE sequence = ?", sequence) or ""

    def numbers_after(self, start: int, most: int, wanted: Wanted = EVERYTHING) -> list[int]:
        return self._numbers(wanted, start, most, backwards=False)

    def chosen(self, sequences: str, *values: object) -> list[Entry]:
        """Those whose numbers a query gives."""
        query = f"SELECT {_COLUMNS}, seal FROM events WHERE sequence IN ({sequences}) ORDER BY 1"
        return [*map(_entry, list(self._database.rows(query, *values)))]

    def newest(self) -> int:
        return int(self._database.value("SELECT ifnull(max(sequence), 0) FROM events"))

    def before_last(self, count: int, wanted: Wanted) -> int:
        """The sequence number after which only so many are wanted."""
        where, values = _conditions(wanted)
        query = f"SELECT sequence FROM events WHERE {where} ORDER BY sequence DESC LIMIT 1 OFFSET ?"
        return int(self._database.value(query, *values, count) or 0)

    def entries(self, wanted: Wanted = EVERYTHING, after: int = 0) -> Iterator[Entry]:
        return map(_entry, self._rows(wanted, after))

    def page(self, wanted: Wanted, start: int, most: int, backwards: bool) -> list[Entry]:
        """Those next after a number, or before it. It costs the same in any length of journal."""
        nearest = json.dumps(self._numbers(wanted, start, most, backwards))
        return self.chosen("SELECT value FROM json_each(?)", nearest)[:: -1 if backwards else 1]

    def last_before(self, moment: datetime) -> int:
        query = "SELECT sequence FROM events WHERE utc < ? ORDER BY utc DESC, sequence DESC LIMIT 1"
        return int(self._database.value(query, _text(moment)) or 0)

    def before_first_since(self, moment: datetime) -> int:
        first = self._database.value(
            "SELECT min(+sequence) FROM events WHERE utc >= ?", _text(moment)
        )
        return int(first - 1) if first else self.newest()

    def faults(self) -> Iterator[str]:
        """Whatever shows that the journal is not as it was written."""
        [(newest_link, newest, oldest)] = self._database.rows(
            "SELECT link, (SELECT ifnull(max(sequence), 0) FROM events),"
            " (SELECT ifnull(min(sequence), 1) FROM events) FROM terminal"
        )
        if oldest < 1:
            yield f"event {oldest} has been put in"
        link, last = self._link(b""), 0
        for *row, seal in self._rows(EVERYTHING, 0, _SEALED):
            if row[0] > newest:
                break
            if row[0] != last + 1:
                span = f"events {last + 1} to {row[0] - 1} are"
                yield f"{span if row[0] > last + 2 else f'event {last + 1} is'} missing"
            elif seal != self._seal(link, tuple(row)):
                yield f"event {row[0]} has been changed, or what came just before it was taken out"
            link, last = self._link(seal), row[0]
        if link != newest_link:
            yield f"the events after {last} are missing"

    def seal_of(self, sequence: int) -> str | None:
        seal = self._database.value("SELECT seal FROM events WHERE sequence = ?", sequence)
        return seal.hex() if seal else None

    def _write(
        self, records: Iterable[Record], stamp: Stamp, door: str, origin: str | None
    ) -> None:
        with self._database.transaction() as connection:
            epoch, link, last = connection.execute(
                "SELECT epoch, link,"
                " ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'events'), 0) FROM terminal"
            ).fetchone()
            when = stamp_columns(stamp)
            for sequence, record in enumerate(records, last + 1):
                what = (record.outcome, record.person, json.dumps(record.details), record.by)
                seal = self._seal(link, row := (sequence, epoch, *when, *what, door, origin))
                connection.execute(_INSERT, (*row, seal))
                link = self._link(seal)
            connection.execute(_ADVANCE, (link, when[0] if stamp.trusted and not origin else None))

    def _numbers(self, wanted: Wanted, start: int, most: int, backwards: bool) -> list[int]:
        beyond, order = ("<", "DESC") if backwards else (">", "ASC")
        found: list[int] = []
        # An index gives one outcome's or door's events in order; several would all be sorted.
        parts = [wanted._replace(outcomes=[x]) for x in {*wanted.outcomes}]
        for part in parts or [wanted._replace(doors=[x]) for x in {*wanted.doors}] or [wanted]:
            where, values = _conditions(part)
            query = f"SELECT sequence FROM events WHERE {where} AND sequence {beyond} ?"
            rows = self._database.rows(f"{query} ORDER BY 1 {order} LIMIT ?", *values, start, most)
            found += [number for (number,) in rows]
        return sorted(found, reverse=backwards)[:most]

    def _rows(
        self, wanted: Wanted, after: int, columns: str = _COLUMNS
    ) -> Iterator[tuple[Any, ...]]:
        where, values = _conditions(wanted)
        last = (1 << 63) - 1
        if wanted.since or wanted.before:  # or each page would sort all that the index finds
            query = f"SELECT min(+sequence), max(+sequence) FROM events WHERE {where}"
            [(first, last)] = self._database.rows(query, *values)
            after, where = max(after, (first or 1) - 1), where.replace(" utc ", " +utc ")
        query = (
            f"SELECT {columns}, seal FROM events WHERE sequence > ? AND sequence <= ?"
            f" AND {where} ORDER BY sequence LIMIT {PAGE}"
        )
        while page := list(self._database.rows(query, after, last, *values)):
            yield from page
            after = page[-1][0]

    def _seal(self, link: bytes, row: tuple[object, ...]) -> bytes:
        return self._vault.digest("event", link + json.dumps(row).encode())

    def _link(self, seal: bytes) -> bytes:
        return self._vault.digest("link", seal)


def _entry(row: tuple[Any, ...]) -> Entry:
    sequence, epoch, *when, outcome, person, details, by, door, _, key, _ = row
    try:
        record = Record(Outcome(outcome), person, dict(json.loads(details)), by)
        return Entry(epoch, sequence, stamp_from(*when), record, door, key)
    except (ValueError, TypeError) as error:
        raise HandgateError(f"event {sequence} is damaged: {error}") from error


def stamp_columns(stamp: Stamp) -> tuple[str, int, str, float]:
    return _text(stamp.utc), int(stamp.source), stamp.boot_id, float(stamp.monotonic)


def stamp_from(utc: str, source: int, boot_id: str, monotonic: float) -> Stamp:
    return Stamp(datetime.fromisoformat(utc), ClockSource(source), boot_id, monotonic)


def _text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def _conditions(wanted: Wanted) -> tuple[str, list[str]]:
    # A person has few events, as has a span of time, and an outcome may have millions.
    outcome = "+outcome" if wanted.people or (wanted.since and wanted.before) else "outcome"
    door = "+door" if wanted.people or wanted.outcomes else "door"
    terms, values = ["1"], list[str]()
    for column, among in (
        ("person", wanted.people),
        (outcome, wanted.outcomes),
        ("actor", wanted.by),
        (door, wanted.doors),
    ):
        if among:
            terms.append(f"{column} IN ({', '.join('?' * len(among))})")
            values += among
    for term, moment in (("utc >= ?", wanted.since), ("utc < ?", wanted.before)):
        if moment:
            terms.append(term)
            values.append(_text(moment))
    return " AND ".join(terms), values
