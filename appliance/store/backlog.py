"""Records that wait for the journal: the door does not, and it may not be writable."""

import math
from collections import deque
from itertools import islice

from appliance.access.records import Outcome, Record
from appliance.access.stamp import Stamp
from appliance.errors import HandgateError
from appliance.store.database import Database
from appliance.store.journal import Journal

MOST_RECORDS = 10_000  # past this the oldest go
SLICE = 100  # written at once, so that the door loop keeps turning
RETRY_SECONDS = 2.0
_WORTH = {Outcome.PUNCH: 1, Outcome.TAMPER: 2}  # these go last


class Backlog:
    def __init__(self, database: Database, journal: Journal) -> None:
        self._database, self._journal = database, journal
        self._waiting: deque[tuple[Record, Stamp]] = deque()
        self._retry_at = -math.inf

    def add(self, record: Record, stamp: Stamp) -> None:
        if len(self._waiting) >= MOST_RECORDS:
            for worth in (0, *_WORTH.values()):
                spare = (
                    n for n, (x, _) in enumerate(self._waiting) if _WORTH.get(x.outcome, 0) == worth
                )
                if (place := next(spare, None)) is not None:
                    del self._waiting[place]
                    break
        self._waiting.append((record, stamp))

    def holds(self, outcome: Outcome) -> bool:
        return any(record.outcome is outcome for record, _ in self._waiting)

    def retry(self, now: float) -> None:
        if self._waiting and now >= self._retry_at and not self._write(SLICE):
            self._retry_at = now + RETRY_SECONDS

    def drain(self) -> None:
        if self._waiting:
            self._write(len(self._waiting))

    def _write(self, most: int) -> bool:
        written = list(islice(self._waiting, most))
        try:
            with self._database.transaction():
                for record, stamp in written:
                    self._journal.append(record, stamp)
        except HandgateError:
            return False
        for _ in written:
            self._waiting.popleft()
        return True
