"""How long work tells of its progress, without knowing who watches."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Sequence[Item], task: str, /) -> Iterable[Item]: ...


def unseen(items: Sequence[Item], task: str, /) -> Iterable[Item]:
    return items
