"""Corrections to time cards, from what a supervisor typed. Each says what it did."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from zoneinfo import ZoneInfo

from appliance.access.records import Act
from appliance.attendance.punches import HOUR, Leave, Punch
from appliance.attendance.workdays import ONE_DAY
from appliance.errors import HandgateError
from appliance.files.moments import day_in, only_reading, readings_of
from appliance.files.punch_files import read_direction
from appliance.office.leave import Grant, Whose, grants_of
from appliance.store.corrections import Corrections
from appliance.store.home import Home


class Clerk:
    """Make one inside the transaction that it is used in."""

    def __init__(self, home: Home, act: Act) -> None:
        if not (act.reason or "").strip():
            raise HandgateError("a correction needs a reason")
        self._corrections, self._workdays = Corrections(home, act), home.timebook.workdays

    def add(
        self, whose: Callable[[int], str], time: str, direction: str, job: str, day: str = ""
    ) -> str:
        """`whose` gives the UUID of whoever is meant at a moment."""
        zone = self._workdays.zone
        punch = Punch(
            only_reading(readings_of(time, zone, None, day), zone), read_direction(direction), job
        )
        return f"Added {self._added(whose(punch.at), punch)}."

    @contextmanager
    def resolving(self, number: int) -> Iterator[None]:
        """The block must mend that punch's exception: the wrong day would only make another."""
        if not (before := self._corrections.troubles_of(number)):
            raise HandgateError("that exception has been resolved already")
        yield
        if self._corrections.troubles_of(number) == before:
            raise HandgateError(
                f"that would not resolve the exception of {self.described(number)}."
                " Check the day, and use the 24-hour clock"
            )

    def described(self, number: int) -> str:
        if isinstance(entry := self._corrections.find(number)[1], Leave):
            return f"the {entry.kind} leave on {entry.day:%A %Y-%m-%d}"
        return f"the {self._told(entry)}"

    def change(self, number: int, time: str | None, direction: str | None, job: str | None) -> str:
        if (time, direction, job) == (None, None, None):
            raise HandgateError("give a new time, direction or job")
        (person, old, ledger), zone = self._corrections.find(number), self._workdays.zone
        if isinstance(old, Leave):
            raise HandgateError(f"{number} is leave: void it, and add it again")
        # An untrusted clock's date is worth no more than its time.
        day = "" if old in ledger.unplaced else str(self._workdays.local(old.at).date())
        if not (time or day):
            raise HandgateError(
                f"nothing vouched for the clock at punch {number}: give its date and time too"
            )
        new = Punch(
            only_reading(_near(old, time, day, zone) if time else [old.at], zone),
            read_direction(direction) if direction else old.direction,
            old.job if job is None else job,
        )
        self._corrections.void(number)
        return f"Voided {number}, and added {self._added(person, new)}."

    def void(self, numbers: Sequence[int]) -> str:
        voided: set[int] = set()
        for number in numbers:
            voided.update(() if number in voided else self._corrections.void(number))
        return f"Voided {', '.join(map(str, sorted(voided)))}."

    def approve(self, numbers: Sequence[int]) -> str:
        for number in dict.fromkeys(numbers):
            self._corrections.approve(number)
        return f"{len(set(numbers)):,} approved."

    def add_leave(self, whose: Whose, days: Sequence[str], kind: str, hours: str) -> None:
        self.grant(grants_of(whose, days, kind, hours))

    def grant(self, grants: Iterable[Grant]) -> int:
        """How many were not there already."""
        added = 0
        for person, typed_id, leave in grants:
            try:
                added += self._corrections.add_leave(person, leave)
            except HandgateError as error:
                raise HandgateError(f"ID {typed_id}: {error}") from error
        return added

    def _added(self, person: str, punch: Punch) -> str:
        return f"punch {self._corrections.add(person, punch)}: {self._told(punch)}"

    def _told(self, punch: Punch) -> str:
        return f"{punch.direction} on {self._workdays.local(punch.at):%A %Y-%m-%d at %H:%M}"


def _near(old: Punch, time: str, day: str, zone: ZoneInfo) -> list[int]:
    """A time alone is on the punch's date; but 00:10 changed to 23:50 goes back over midnight."""
    readings = readings_of(time, zone, None, day)
    if day and not day_in(time) and abs(later := readings[0] - old.at) > 18 * HOUR:
        other = date.fromisoformat(day) + (-ONE_DAY if later > 0 else ONE_DAY)
        return readings_of(time, zone, None, str(other))
    return readings
