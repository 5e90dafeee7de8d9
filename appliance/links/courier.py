"""Follows the journal with a cursor, and hands each event to another system, in order."""

import time
from collections.abc import Callable

from appliance.errors import HandgateError
from appliance.links.pace import Pace
from appliance.store.home import Home
from appliance.store.journal import Entry, Wanted

BATCH = 50
MOST_SUSPECTS = 5
SAVE_SECONDS = 60.0  # for a cursor that has only passed events by


class RefusedError(HandgateError):
    """For good: sending it again would not help."""


class CrashedError(HandgateError):
    """The other system failed, perhaps because of this event and perhaps not."""


class Courier:
    """`deliver` says whether it sent anything. Any other error than those two is tried again."""

    def __init__(
        self,
        home: Home,
        name: str,
        wanted: Wanted,
        deliver: Callable[[Entry], bool],
    ) -> None:
        self._home, self._name, self._wanted, self._send = home, name, wanted, deliver
        self._cursor = self._saved = home.links.named(name).cursor
        self._pace, self._save_at = Pace(home), time.monotonic() + SAVE_SECONDS

    def turn(self) -> bool:
        """Whether more is waiting."""
        journal, links = self._home.journal, self._home.links
        for number in (due := links.due(self._name, BATCH)):
            self._last_try(number)
        newest = journal.newest()
        numbers = journal.numbers_after(self._cursor, BATCH, self._wanted)
        self._deliver(numbers)
        if len(numbers) < BATCH:
            self._cursor = max(self._cursor, newest)
        if self._cursor != self._saved and (numbers or time.monotonic() >= self._save_at):
            self._save()
        return BATCH in (len(numbers), len(due))

    def _deliver(self, numbers: list[int]) -> None:
        """An event that crashes the other system is parked only once a later one has not."""
        suspects: dict[int, CrashedError] = {}
        for number in numbers:
            try:
                was_sent = self._try(number)
            except CrashedError as error:
                suspects[number] = error
                if len(suspects) > MOST_SUSPECTS:
                    break
                continue
            if was_sent or not suspects:
                for each in suspects:
                    self._last_try(each)
                suspects, self._cursor = {}, number
            if was_sent:
                self._save()
        for crash in suspects.values():
            raise crash

    def _try(self, number: int) -> bool:
        try:
            return bool((entry := self._entry(number)) and self._send(entry))
        except RefusedError as error:
            self._home.links.park(self._name, number, str(error))
            return True

    def _last_try(self, number: int) -> None:
        try:
            if entry := self._entry(number):
                self._send(entry)
            self._home.links.unpark(self._name, number)
        except (RefusedError, CrashedError) as error:
            self._home.links.park(self._name, number, str(error))

    def _entry(self, number: int) -> Entry | None:
        try:
            return self._home.journal.entry(number)
        except HandgateError as error:
            raise RefusedError(str(error)) from error

    def _save(self) -> None:
        self._pace.write(
            [self._cursor], lambda cursor: self._home.links.advance(self._name, cursor, self._saved)
        )
        self._saved, self._save_at = self._cursor, time.monotonic() + SAVE_SECONDS
