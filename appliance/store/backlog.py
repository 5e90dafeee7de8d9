"""Records that wait for the journal: a fault may be that it cannot be written."""

import math
from collections import deque

from appliance.errors import HandgateError
from appliance.store.journal import Journal
from appliance.terminal.messages import Record
from appliance.terminal.stamp import Stamp

MOST_RECORDS = 10_000  # past this the oldest go
RETRY_SECONDS = 2.0


class Backlog:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._waiting: deque[tuple[Record, Stamp]] = deque(maxlen=MOST_RECORDS)
        self._retry_at = -math.inf

    def add(self, record: Record, stamp: Stamp) -> None:
        self._waiting.append((record, stamp))

    def retry(self, now: float) -> None:
        """Writes one record at most, so that the door loop keeps turning."""
        if self._waiting and now >= self._retry_at:
            try:
                self._journal.append(*self._waiting[0])
            except HandgateError:
                self._retry_at = now + RETRY_SECONDS
            else:
                self._waiting.popleft()
