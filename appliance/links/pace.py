"""Writes much to the store in short transactions, so that the door can always record."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

from appliance.store.database import Database

SLICE_SECONDS = 0.05
GAP_SECONDS = 0.03  # longer than SQLite sleeps between a waiting writer's tries

Item = TypeVar("Item")


class Pace:
    def __init__(self, database: Database) -> None:
        self._database, self._free_at = database, -math.inf

    def write(
        self,
        items: Iterable[Item],
        work: Callable[[Item], object],
        finish: Callable[[Item], object] = lambda _: None,
    ) -> None:
        """`finish` ends each transaction, and is given its last item."""
        waiting = deque(items)
        while waiting:
            time.sleep(max(self._free_at - time.monotonic(), 0))
            with self._database.transaction():
                began = time.monotonic()
                work(item := waiting.popleft())
                while waiting and time.monotonic() < began + SLICE_SECONDS:
                    work(item := waiting.popleft())
                finish(item)
            now = time.monotonic()
            self._free_at = now + min(GAP_SECONDS, 2 * (now - began))
