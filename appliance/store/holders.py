"""Whom an ID meant at a moment. Hours can arrive after it has been given to someone else."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from appliance.access.person import folded
from appliance.access.records import Outcome
from appliance.attendance.punches import Direction
from appliance.errors import HandgateError
from appliance.store.home import Home
from appliance.store.journal import Entry, Wanted


class Holders:
    def __init__(self, home: Home, only: Sequence[str] | None = None) -> None:
        """Given some IDs, it knows of no others, nor of those who have been forgotten."""
        self._home, by_id = home, defaultdict[str, list[str]](list)
        for worker in home.timebook.workers() if only is None else home.timebook.workers_like(only):
            by_id[worker.id and folded(worker.id)].append(worker.uuid)
        self._forgotten = by_id.pop("", [])
        self._holders = {key: home.people.in_turn(each) for key, each in by_id.items()}
        self._first_event = cache(self._first)

    def at(self, typed_id: str, at: int) -> str:
        """Their UUID. 42 finds 0042, since other programs drop the zeros."""
        if not (holders := self._holders.get(folded(typed_id))):
            raise HandgateError(f"nobody has had the ID {typed_id[:40]!r}")
        for holder, successor in pairwise(holders):
            if at < self._handed_over(holder, successor):
                return holder
        return holders[-1]

    def punches_of_the_forgotten(self, since: int, before: int) -> dict[tuple[int, Direction], str]:
        """And whose each is. Nothing shows any more which IDs they were made under."""
        ledgers = {x: self._home.timebook.ledger(x, since, before) for x in self._forgotten}
        return {
            (punch.at, punch.direction): person
            for person, ledger in ledgers.items()
            for punch in (*ledger.punches, *ledger.voided)
        }

    def could_have_had_the_id_of(self, person: str, former: str) -> bool:
        added, removed = self._first_event(person), self._first_event(former, Outcome.REMOVED)
        return bool(added and removed and added.sequence > removed.sequence)

    def _handed_over(self, holder: str, successor: str) -> int:
        removed, added = self._first_event(holder, Outcome.REMOVED), self._first_event(successor)
        if removed and removed.stamp.trusted:
            return removed.stamp.at
        # One may have said 1970.
        return max((each.stamp.at for each in (removed, added) if each), default=0)

    def _first(self, person: str, *outcomes: Outcome) -> Entry | None:
        return self._home.journal.first(Wanted([person], outcomes))
