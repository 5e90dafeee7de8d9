"""How well hands are being read: each day's results, and the templates that fit badly."""

import json
from collections import Counter, defaultdict
from datetime import date
from enum import StrEnum
from statistics import median

from appliance.store.database import Database

KEPT, LEAST = 10, 5  # of a person's comparisons
MOST_REJECTED = 2
NARROW = 0.85  # of the threshold
FAR = 9.0  # stands for any share above it, and for a template that cannot be compared


class Result(StrEnum):
    MEASURED = "measured"  # these two are of placements
    RETRIED = "retried"
    MATCHED = "matched"  # and these of comparisons
    REJECTED = "rejected"


class Health:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, day: date, result: Result, times: int = 1) -> None:
        query = "INSERT INTO tallies VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET count = count + ?3"
        self._database.change(query, str(day), result, times)

    def note_margin(self, person: str, share: float) -> None:
        """Of a distance, over its threshold. Nothing is kept for someone with no template."""
        with self._database.transaction():
            kept = self._database.value("SELECT shares FROM margins WHERE person = ?", person)
            shares = [*json.loads(kept or "[]"), round(min(share, FAR), 3)][-KEPT:]
            self._database.change(
                "REPLACE INTO margins SELECT person, ?, ? FROM templates WHERE person = ? AND slot",
                json.dumps(shares),
                _concern(shares),
                person,
            )

    def days(self, first: date, last: date) -> dict[date, Counter[Result]]:
        days = defaultdict[date, Counter[Result]](Counter)
        query = "SELECT day, result, count FROM tallies WHERE day BETWEEN ? AND ?"
        for day, result, count in self._database.rows(query, str(first), str(last)):
            days[date.fromisoformat(day)][Result(result)] = count
        return days

    def totals(self) -> Counter[Result]:
        rows = self._database.rows("SELECT result, sum(count) FROM tallies GROUP BY result")
        return Counter({Result(result): count for result, count in rows})

    def concerns(self, after: str, most: int) -> dict[str, str]:
        """Why each should enrol again, by UUID."""
        query = (
            "SELECT person, concern FROM margins INDEXED BY margins_of_concern"
            " WHERE concern NOT NULL AND person > ? ORDER BY person LIMIT ?"
        )
        return dict(self._database.rows(query, after, most))

    def concern_for(self, person: str) -> str | None:
        return self._database.value("SELECT concern FROM margins WHERE person = ?", person) or None


def _concern(shares: list[float]) -> str | None:
    matches = [each for each in shares if each < 1]
    if (rejected := len(shares) - len(matches)) > MOST_REJECTED:
        return f"{rejected} of their last {len(shares)} tries did not match"
    if len(matches) >= LEAST and median(matches) >= NARROW:
        return f"they match narrowly, at {median(matches):.0%} of the threshold"
    return None
