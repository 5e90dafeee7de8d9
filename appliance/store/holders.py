"""Whom an ID meant at a moment. Hours can arrive after it has been given to someone else."""

from collections import defaultdict
from functools import cache
from itertools import pairwise

from appliance.access.person import folded
from appliance.access.records import Outcome
from appliance.attendance.punches import Direction
from appliance.errors import HandgateError
from appliance.store.home import Home
from appliance.store.journal import Entry, Wanted


class Holders:
    def __init__(self, home: Home) -> None:
        self._home, self._holders = home, defaultdict[str, list[str]](list)
        for worker in home.timebook.workers():
            self._holders[worker.id and folded(worker.id)].append(worker.uuid)
        self._forgotten = self._holders.pop("", [])
        self._first_event = cache(self._first)

    def at(self, typed_id: str, at: int) -> str:
        """Their UUID. 42 finds 0042, since other programs drop the zeros."""
        if not (holders := self._holders.get(folded(typed_id))):
            raise HandgateError(f"nobody has had the ID {typed_id[:40]!r}")
        for holder, successor in pairwise(holders):
            ends = self._first_event(holder, Outcome.REMOVED), self._first_event(successor)
            if at < max(each.stamp.at for each in ends if each):  # either clock may have said 1970
                return holder
        return holders[-1]

    def punches_of_the_forgotten(self, since: int, before: int) -> dict[tuple[int, Direction], int]:
        """With their numbers. Nothing shows any more which IDs they were made under."""
        ledgers = (self._home.timebook.ledger(each, since, before) for each in self._forgotten)
        return {
            (x.at, x.direction): x.number for each in ledgers for x in (*each.punches, *each.voided)
        }

    def came_after(self, person: str, number: int) -> bool:
        return bool((first := self._first_event(person)) and first.sequence > number)

    def _first(self, person: str, *outcomes: Outcome) -> Entry | None:
        return self._home.journal.first(Wanted([person], outcomes))
