"""Finds the templates that are no longer needed."""

from datetime import date, timedelta

from appliance.access.settings import PrivacySettings
from appliance.store.database import Database

MOST_DAYS = timedelta(7)  # for one sweep: any clock can be out by years, for a while


def advance(database: Database, today: date) -> None:
    """Moves the day from which ages are counted towards a trusted clock's. Call it daily."""
    with database.transaction():
        query = (
            "SELECT ifnull(swept, (SELECT min(last_seen) FROM people WHERE last_seen < ?))"
            " FROM terminal"
        )
        before = date.fromisoformat(database.value(query, str(today)) or str(today))
        swept = min(max(today, before - MOST_DAYS), before + MOST_DAYS)
        database.change("UPDATE terminal SET swept = ?", str(swept))
        query = "UPDATE people SET last_seen = ?1 WHERE last_seen > ?1"
        database.change(query, str(max(today, before)))


def overdue(database: Database, limits: PrivacySettings, today: date, most: int) -> dict[str, str]:
    """Why each must go, by its owner's UUID."""
    today = min(today, date.fromisoformat(database.value("SELECT swept FROM terminal")))
    # While any door of a site is unheard, someone may have used it, or been renewed there.
    heard = database.value("SELECT date(min(heard, complete_until), 'unixepoch') FROM site")
    today = min(today, date.fromisoformat(heard)) if heard else today
    found: dict[str, str] = {}
    for column, days, reason in (
        ("last_seen", limits.unused_days, "unused"),
        ("valid_until", limits.expired_days, "no longer valid"),
    ):
        query = f"SELECT uuid FROM people WHERE {column} < ? AND last_seen NOT NULL LIMIT ?"
        rows = database.rows(query, str(today - timedelta(days)), most)
        found |= {uuid: f"{reason} for over {days} days" for (uuid,) in rows}
    return found
