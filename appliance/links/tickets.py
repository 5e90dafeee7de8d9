"""Makes each command good once, and only for a while, with no clock shared with its sender."""

import math
import secrets

LIFE_SECONDS = 60.0
GRACE_SECONDS = 5.0  # for a command that was sent as its ticket was replaced


class Tickets:
    def __init__(self) -> None:
        self.current, self._renew_at = "", -math.inf
        self._good_until: dict[str, float] = {}

    def renew_if_due(self, now: float) -> bool:
        if now < self._renew_at:
            return False
        self.current, self._renew_at = secrets.token_hex(8), now + LIFE_SECONDS
        self._good_until = {x: end for x, end in self._good_until.items() if now < end}
        self._good_until[self.current] = self._renew_at + GRACE_SECONDS
        return True

    def spend(self, ticket: str, now: float) -> bool:
        if is_good := now < self._good_until.pop(ticket, -math.inf):
            self._renew_at = -math.inf
        return is_good
