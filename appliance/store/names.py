"""Finds people by the starts of the words of their names, whatever the case and the accents."""

import re
import unicodedata

from appliance.store.database import Database

LETTERS = 4  # of each word: SQLite can leave old copies of what is in an index
MOST_READ = 20_000  # words, for one search
_UNMARKED = str.maketrans("øłđħı", "oldhi")


class Names:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rename(self, person: str, old: str, new: str) -> None:
        before, after = ({word[:LETTERS] for word in _words(name)} for name in (old, new))
        with self._database.transaction() as connection:
            for statement, words in (
                ("DELETE FROM name_words WHERE (word, person) = (?, ?)", before - after),
                ("INSERT OR IGNORE INTO name_words VALUES (?, ?)", after - before),
            ):
                connection.executemany(statement, ((word, person) for word in words))

    def search(self, text: str, most: int) -> list[str]:
        """Their UUIDs."""
        if not (starts := _words(text)):
            return []
        source = "FROM name_words WHERE word >= ?1 AND word < ?1 || char(1114111) LIMIT ?2"
        count, keys = f"SELECT count(*) FROM (SELECT 1 {source})", {x[:LETTERS] for x in starts}
        if len(keys) > 1:
            keys = {min(keys, key=lambda each: self._database.value(count, each, MOST_READ))}
        query = f"SELECT person, (SELECT name FROM people WHERE uuid = person) {source}"
        found: dict[str, None] = {}
        for person, name in self._database.rows(query, keys.pop(), MOST_READ):
            words = _words(name)
            if all(any(word.startswith(each) for word in words) for each in starts):
                found[person] = None
            if len(found) == most:
                break
        return [*found]


def _words(name: str) -> set[str]:
    letters = unicodedata.normalize("NFKD", name).casefold().translate(_UNMARKED)
    if not letters.isascii():
        letters = "".join(x for x in letters if unicodedata.category(x)[0] != "M")
    return {*re.findall(r"\w+", letters)}
