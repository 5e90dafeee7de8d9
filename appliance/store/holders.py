"""Whom an ID meant at a moment. Hours can arrive after it has been given to someone else."""

from collections import defaultdict

from appliance.access.person import folded
from appliance.access.records import Outcome
from appliance.errors import HandgateError
from appliance.store.home import Home
from appliance.store.journal import Wanted


class Holders:
    def __init__(self, home: Home) -> None:
        self._holders = defaultdict[str, list[str]](list)
        for worker in filter(lambda each: each.id, home.timebook.workers()):
            self._holders[folded(worker.id)].append(worker.uuid)
        self._removed_at: dict[str | None, int] = {}
        for entry in home.journal.entries(Wanted(outcomes=[Outcome.REMOVED])):
            self._removed_at.setdefault(entry.record.person, entry.stamp.at)

    def at(self, typed_id: str, at: int) -> str:
        """Their UUID. 42 finds 0042, since other programs drop the zeros."""
        if not (holders := self._holders.get(folded(typed_id))):
            raise HandgateError(f"nobody has had the ID {typed_id[:40]!r}")
        return next((x for x in holders[:-1] if at < self._removed_at.get(x, at)), holders[-1])
