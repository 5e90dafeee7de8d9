"""What to believe of contacts that bounce, chatter or stick."""

from collections import defaultdict, deque

from appliance.access.alarms import Switch
from appliance.terminal.messages import EnrolButton, Key

STEADY_SCANS = 5  # longer than a contact bounces, or than a spike from a lock's coil lasts
# Faster, for longer, than a door swings, a motion sensor trips or anyone presses a button.
CHATTER_CHANGES, CHATTER_SECONDS, QUIET_SECONDS = 80, 20.0, 5.0
STUCK_SECONDS = 60.0

Contact = Key | EnrolButton | Switch


class Debouncer:
    """A contact changes only once it has read the other way in every one of several scans."""

    def __init__(self, closed: set[Contact]) -> None:
        self.closed = closed
        self._changing: dict[Contact, int] = {}

    @property
    def is_at_rest(self) -> bool:
        """No edge tells of a second key in the column of one that is held."""
        return not (self._changing or any(isinstance(each, Key) for each in self.closed))

    def changes(self, closed: set[Contact]) -> set[Contact]:
        self._changing = {each: self._changing.get(each, 0) + 1 for each in closed ^ self.closed}
        changed = {each for each, scans in self._changing.items() if scans >= STEADY_SCANS}
        self.closed = self.closed ^ changed
        self._changing = {each: n for each, n in self._changing.items() if each not in changed}
        return changed


class Chatter:
    """One that chatters counts as on until it is quiet. So it neither unlocks nor types again."""

    def __init__(self) -> None:
        self.pinned: set[Contact] = set()
        self._changed_at = defaultdict[Contact, deque[float]](lambda: deque(maxlen=CHATTER_CHANGES))

    def note(self, changed: set[Contact], now: float) -> None:
        for contact in changed:
            self._changed_at[contact].append(now)
        self.pinned = {
            contact
            for contact, moments in self._changed_at.items()
            if now < moments[-1] + QUIET_SECONDS and (contact in self.pinned or _is_rapid(moments))
        }


def _is_rapid(moments: deque[float]) -> bool:
    return len(moments) == CHATTER_CHANGES and moments[-1] - moments[0] < CHATTER_SECONDS
