"""Long work, each in a process of its own, so that neither a page nor the door waits for it."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from threading import Semaphore
from typing import TypeVar

from appliance.errors import HandgateError
from appliance.store.home import Home, open_home

MOST_AT_ONCE = 2

Result = TypeVar("Result")


class BusyError(HandgateError):
    pass


class Jobs:
    def __init__(self, folder: Path) -> None:
        self._folder, self._room = folder, Semaphore(MOST_AT_ONCE)

    def run(self, work: Callable[[Home], Result]) -> Result:
        """The work and its result must pickle."""
        if not self._room.acquire(blocking=False):
            raise BusyError("other exports, imports or backups are under way: try again shortly")
        try:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                return pool.submit(_do, self._folder, work).result()
        except BrokenExecutor as error:
            raise HandgateError("the work was stopped, perhaps for want of memory") from error
        finally:
            self._room.release()


def _do(folder: Path, work: Callable[[Home], Result]) -> Result:
    try:
        with open_home(folder) as home:
            return work(home)
    except (HandgateError, OSError) as error:
        raise HandgateError(str(error)) from None  # not every kind would unpickle
