"""Limits guesses at passwords and codes."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ipaddress import IPv6Address
from threading import Lock

from appliance.errors import HandgateError

WINDOW_SECONDS = 900
MOST_AT_A_NAME, MOST_FROM_AN_ADDRESS = 5, 20
MOST_COUNTED = 5000  # names and addresses


class TooManyError(HandgateError):
    def __init__(self, seconds: float, is_news: bool) -> None:
        super().__init__(f"too many wrong tries: wait {math.ceil(seconds / 60)} min")
        self.seconds, self.is_news = math.ceil(seconds), is_news


class Guesses:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._lock = now, Lock()
        self._made: dict[tuple[str, ...], list[float]] = {}
        self._familiar: set[tuple[str, str]] = set()
        self._told_at = -math.inf

    @contextmanager
    def at(self, name: str, address: str) -> Iterator[None]:
        """The guess was wrong if the block raises. It counts at once: many may be under way."""
        pair = name.lower(), address
        # Or anyone could shut an account's owner out, by guessing from elsewhere.
        is_familiar = pair in self._familiar
        own = ("both", *pair) if is_familiar else ("name", pair[0])
        origin = ("address", address if is_familiar else _block_of(address))
        with self._lock:
            now = self._now()
            recent = {k: [x for x in v if now - x < WINDOW_SECONDS] for k, v in self._made.items()}
            self._made = {key: times for key, times in recent.items() if times}
            for key, most in ((own, MOST_AT_A_NAME), (origin, MOST_FROM_AN_ADDRESS)):
                if len(times := self._made.get(key, [])) >= most:
                    self._refuse(times[0] + WINDOW_SECONDS - now)
            if len(self._made) > MOST_COUNTED and not is_familiar:
                self._refuse(WINDOW_SECONDS)
            for key in (own, origin):
                self._made.setdefault(key, []).append(now)
        yield
        with self._lock:
            self._familiar.add(pair)
            self._made.pop(own, None)
            self._made[origin] = [each for each in self._made.get(origin, []) if each != now]

    def _refuse(self, seconds: float) -> None:
        if is_news := self._now() > self._told_at + WINDOW_SECONDS:
            self._told_at = self._now()
        raise TooManyError(seconds, is_news)


def _block_of(address: str) -> str:
    """With IPv6, one machine can take any address in its /64."""
    return IPv6Address(address).packed[:8].hex() if ":" in address else address
