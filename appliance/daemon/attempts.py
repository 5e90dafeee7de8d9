"""The last few placements, for the console; and the counts that its health page is drawn from."""

import math
from collections import deque
from contextlib import suppress
from datetime import date
from itertools import count

from appliance.daemon.views import Attempt
from appliance.errors import HandgateError
from appliance.geometry.sight import Glimpse
from appliance.hardware.interfaces import Clock
from appliance.store.health import Result
from appliance.store.home import Home
from appliance.terminal.messages import Compared, Measured, Unmeasured
from appliance.terminal.prompts import ADVICE

KEPT = 8
PICTURE_SECONDS = 120.0
MOST_UNWRITTEN, RETRY_SECONDS = 1000, 60.0


class Attempts:
    def __init__(self, home: Home, clock: Clock) -> None:
        self.last: deque[Attempt] = deque(maxlen=KEPT)  # the newest first
        self._home, self._clock, self._numbers = home, clock, count(1)
        self._pictures: dict[int, tuple[Glimpse, float]] = {}  # each until a moment
        self._results: deque[tuple[date, Result]] = deque(maxlen=MOST_UNWRITTEN)
        self._margins: deque[tuple[str, float]] = deque(maxlen=MOST_UNWRITTEN)
        self._write_at = -math.inf

    def begin(self, event: Measured | Unmeasured) -> None:
        attempt = Attempt(next(self._numbers), self._clock.stamp().utc, "measured", "")
        if isinstance(event, Unmeasured):
            attempt.result, attempt.reason = "place again", event.reason
            attempt.advice = ADVICE[event.reason]
        elif hints := event.snapshots[-1].hints:
            attempt.advice = ADVICE[hints[0]]
        self.last.appendleft(attempt)
        self._count(Result.RETRIED if attempt.reason else Result.MEASURED)

    def judge(self, compared: Compared) -> None:
        attempt, grounds = self.last[0], compared.grounds
        attempt.result = "matched" if compared.matches else "rejected"
        attempt.person, attempt.reason = compared.person, str(grounds.get("reason", "")) or None
        if threshold := grounds.get("threshold"):  # or else there was nothing to compare it with
            attempt.threshold = float(threshold)
            distance = math.inf if grounds["distance"] is None else float(grounds["distance"])
            attempt.distance = distance if math.isfinite(distance) else None
            self._count(Result.MATCHED if compared.matches else Result.REJECTED)
            if compared.person:
                self._margins.append((compared.person, distance / attempt.threshold))

    def illustrate(self, glimpse: Glimpse) -> None:
        """The latest."""
        self._pictures[self.last[0].number] = glimpse, self._clock.monotonic() + PICTURE_SECONDS
        self.last[0].has_picture = True

    def picture(self, number: int) -> Glimpse | None:
        return self._pictures[number][0] if number in self._pictures else None

    def drop_old_pictures(self) -> None:
        now, kept = self._clock.monotonic(), {each.number for each in self.last}
        self._pictures = {n: x for n, x in self._pictures.items() if n in kept and now < x[1]}
        for attempt in self.last:
            attempt.has_picture = attempt.number in self._pictures

    def write(self) -> None:
        """When nobody is waiting. A crash may lose the last few, which nothing rests on."""
        if not self._results or self._clock.monotonic() < self._write_at:
            return
        self._write_at = self._clock.monotonic() + RETRY_SECONDS
        with suppress(HandgateError):  # the next visit meets the same fault, and reports it
            with self._home.database.transaction():
                for day, result in self._results:
                    self._home.health.count(day, result)
                for person, share in self._margins:
                    self._home.health.note_margin(person, share)
            self._results.clear()
            self._margins.clear()
            self._write_at = -math.inf

    def forget_margins_of(self, person: str) -> None:
        """They were against a template that has been replaced."""
        others = [each for each in self._margins if each[0] != person]
        self._margins = deque(others, MOST_UNWRITTEN)

    def _count(self, result: Result) -> None:
        zone = self._home.timebook.workdays.zone
        self._results.append((self.last[0].time.astimezone(zone).date(), result))
