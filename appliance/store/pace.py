"""Writes much to the store in short transactions, so that the door can always record."""

import fcntl
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from appliance.store.home import CONFIG, Home

SLICE_SECONDS = 0.05
GAP_SECONDS = 0.03  # longer than SQLite sleeps between a waiting writer's early tries
HANDOVER_SECONDS = 0.001

Item = TypeVar("Item")
Work = Callable[[Iterator[Item]], object]


def in_slices(home: Home, items: Iterable[Item], work: Work[Item]) -> None:
    """`work` is called in each transaction, with items that run out when its time does."""
    waiting = iter(items)
    for first in waiting:
        # Held through the gap, which another long writer would otherwise fill.
        with (home.folder / CONFIG).open("rb") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            with home.database.transaction():
                began = time.monotonic()
                work(_until(began + SLICE_SECONDS, chain([first], waiting)))
            held = time.monotonic() - began
            time.sleep(min(2 * held, max(GAP_SECONDS, held / 2)))  # later tries are further apart
        time.sleep(HANDOVER_SECONDS)  # or this one could take every turn


def _until(deadline: float, items: Iterator[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        if time.monotonic() >= deadline:
            return
