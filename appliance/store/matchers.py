"""The matcher in force: the site's own refit, or else the bundled one."""

from collections.abc import Callable
from functools import cache

from appliance.access.records import Act, Outcome
from appliance.files.models import matcher_bytes, matcher_from, read_matcher, vision_digest
from appliance.geometry.rig import Rig
from appliance.matching.matcher import Matcher, MatcherModel
from appliance.store.database import Database
from appliance.store.journal import Journal


class Matchers:
    def __init__(self, database: Database, journal: Journal, rig: Callable[[], Rig]) -> None:
        self._database, self._journal, self._rig = database, journal, cache(rig)
        self._loaded: tuple[object, Matcher] | None = None

    def in_force(self) -> Matcher:
        """Notices a refit that another process made."""
        number = list(self._database.rows("SELECT number FROM refit"))
        if self._loaded is None or self._loaded[0] != number:
            self._loaded = number, (self.refitted() or read_matcher()).on(self._rig())
        return self._loaded[1]

    def use(self, rig: Rig) -> None:
        self._rig, self._loaded = cache(lambda: rig), None

    def refitted(self) -> MatcherModel | None:
        """None too if the rig, the vision models or the scheme have changed since it was made."""
        rows = list(
            self._database.rows("SELECT model FROM refit WHERE vision = ?", vision_digest())
        )
        model = (
            matcher_from(rows[0][0], "the refit (`handgate refit --undo` drops it)")
            if rows
            else None
        )
        return model if model and model.rig == self._rig().digest else None

    def replace(self, model: MatcherModel | None, act: Act) -> None:
        """With None, the bundled one is in force again."""
        threshold = round((model or read_matcher()).on(self._rig()).threshold, 3)
        weights = "site" if model else "bundled"
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM refit")
            if model:
                query = "INSERT INTO refit (vision, model) VALUES (?, ?)"
                connection.execute(query, (vision_digest(), matcher_bytes(model)))
            self._journal.note(act, Outcome.REFITTED, weights=weights, threshold=threshold)
