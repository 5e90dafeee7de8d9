"""Who is signed in. It is held in memory, so a restart signs everyone out."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock

from appliance.store.accounts import Account

IDLE_SECONDS, LONGEST_SECONDS = 3600, 12 * 3600
MOST_EACH = 20


@dataclass
class Session:
    name: str
    password_hash: str  # it ends when that changes
    began: float
    used: float
    csrf: str = field(default_factory=secrets.token_urlsafe)


class Sessions:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._lock = now, Lock()
        self._open: dict[str, Session] = {}

    def begin(self, account: Account) -> tuple[str, Session]:
        """With its key, for a cookie."""
        key, now = secrets.token_urlsafe(), self._now()
        session = Session(account.name, account.password_hash, now, now)
        with self._lock:
            self._open = {k: each for k, each in self._open.items() if self._stands(each)}
            theirs = [k for k, each in self._open.items() if each.name == account.name]
            if len(theirs) >= MOST_EACH:
                del self._open[theirs[0]]
            self._open[key] = session
        return key, session

    def resume(self, key: str) -> Session | None:
        if (session := self._open.get(key)) and self._stands(session):
            session.used = self._now()
            return session
        return None

    def end(self, key: str) -> None:
        with self._lock:
            self._open.pop(key, None)

    def _stands(self, session: Session) -> bool:
        return self._now() < min(session.used + IDLE_SECONDS, session.began + LONGEST_SECONDS)
