"""Writes a link's items one by one, in the store's slices."""

from collections.abc import Callable, Iterable, Iterator

from appliance.store.home import Home
from appliance.store.pace import Item, in_slices


class Pace:
    def __init__(self, home: Home) -> None:
        self._home = home

    def write(
        self,
        items: Iterable[Item],
        work: Callable[[Item], object],
        finish: Callable[[Item], object] = lambda _: None,
    ) -> None:
        """`finish` ends each transaction, and is given its last item."""

        def write_slice(some: Iterator[Item]) -> None:
            for item in some:
                work(item)
            finish(item)

        in_slices(self._home, list(items), write_slice)
