"""Numbers people in the order of their coming, in under half the memory of a dictionary."""

from collections.abc import Collection

import numpy as np

SPARE_ROWS = 1024


class Roll:
    def __init__(self) -> None:
        self._names = np.empty(0, np.dtypes.StringDType())
        self._tags = np.empty(0, np.uint16)  # of each name's hash: few names share one
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, row: int) -> str:
        return str(self._names[row])

    def rows_for(self, people: Collection[str]) -> list[int]:
        """Whoever is new gets the next one."""
        if not people:
            return []
        tags = np.array([*map(hash, people)]).astype(np.uint16)
        is_wanted = np.zeros(1 << 16, bool)
        is_wanted[tags] = True
        likely = np.flatnonzero(is_wanted.take(self._tags[: self._count]))
        rows = dict(zip(self._names[likely].tolist(), likely.tolist(), strict=True))
        make_room(self._count + len(people), self._names, self._tags)
        for person, tag in zip(people, tags, strict=True):
            if person not in rows:
                rows[person], self._count = self._count, self._count + 1
                self._names[rows[person]], self._tags[rows[person]] = person, tag
        return [rows[person] for person in people]


def make_room(rows: int, *tables: np.ndarray) -> None:
    """In place, so that no second copy is ever held. Nothing may hold a view of them."""
    for table in tables:
        if len(table) < rows:
            table.resize((rows + SPARE_ROWS, *table.shape[1:]), refcheck=False)
