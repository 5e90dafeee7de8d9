"""One person's punches and corrections: the details that the journal holds, written and read.

A correction is an event of its own. It is filed at the moment of what it corrects, so whatever
finds the one finds the other.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any

from appliance.access.records import Detail, Details, Outcome
from appliance.attendance.punches import Direction, Leave, LeaveKind, Punch

PUNCHES = frozenset(
    (Outcome.PUNCH, Outcome.PUNCH_IMPORTED, Outcome.PUNCH_ADDED, Outcome.PUNCH_PLACED)
)
OF_PERIODS = (Outcome.PAY_PERIOD_APPROVED, Outcome.PAY_PERIOD_REOPENED)
# These details are the sequence numbers of other events.
_REFERENCES = {
    Outcome.VOIDED: ("punch",),
    Outcome.PUNCH_PLACED: ("punch",),
    Outcome.PUNCH_APPROVED: ("punch", "since"),
}
_DIRECTIONS = {str(each): each for each in Direction}

Line = tuple[int, int, str, dict[str, Any]]  # an event's number, moment, outcome and details


@dataclass
class Ledger:
    punches: list[Punch] = field(default_factory=list)  # in order of time
    leave: list[Leave] = field(default_factory=list)
    voided: list[Punch] = field(default_factory=list)
    allowed: set[tuple[int, int]] = field(default_factory=set)  # doubtful stretches, by their ends
    unplaced: list[Punch] = field(default_factory=list)  # at what an untrusted clock showed

    @property
    def sound(self) -> list[Punch]:
        return [each for each in self.punches if not each.doubt]

    @property
    def paid_leave(self) -> list[Leave]:
        """One of each kind a day, though two consoles of a site may each have added it."""
        return [*{each[:2]: each for each in sorted(self.leave)}.values()]

    @property
    def latest_if_unplaced(self) -> Punch | None:
        """Their last punch, if only the journal's order shows that it is."""
        newest = max((each.number for each in self.punches), default=0)
        return self.unplaced[-1] if self.unplaced and self.unplaced[-1].number > newest else None

    def repeated_by(self, punch: Punch) -> list[Punch]:
        return [each for each in self.sound if punch.repeats(each)]

    def leave_on(self, day: date) -> list[Leave]:
        return [each for each in self.leave if each.day == day]

    def between(self, since: int, before: int) -> list[Punch]:
        first, after = (bisect_left(self.punches, x, key=lambda y: y.at) for x in (since, before))
        return self.punches[first:after]


def ledger_of(lines: Iterable[Line]) -> Ledger:
    ledger, voided, verified = Ledger(), set(), set()
    for number, at, outcome, details in lines:
        if outcome in PUNCHES:
            ledger.punches.append(punch_from(number, at, details))
        elif outcome == Outcome.LEAVE:
            ledger.leave.append(leave_from(number, at, details))
        elif outcome == Outcome.VOIDED:
            voided.add(details["punch"])
        elif outcome == Outcome.PUNCH_APPROVED and "since" in details:
            ledger.allowed.add((details["since"], details["punch"]))
        elif outcome == Outcome.PUNCH_APPROVED:
            verified.add(details["punch"])
    if voided or verified:
        punches = [x._replace(doubt="") if x.number in verified else x for x in ledger.punches]
        ledger.punches = [x for x in punches if x.number not in voided]
        ledger.voided = [x for x in punches if x.number in voided]
        ledger.leave = [x for x in ledger.leave if x.number not in voided]
    ledger.punches.sort()  # ties go by direction and job, never by which came in first
    return ledger


def with_references(
    translate: Callable[[Any], Detail], outcome: Outcome, details: Details
) -> dict[str, Any]:
    """Beyond this terminal, one event names another by its key and not by its number."""
    names = details.keys() & _REFERENCES.get(outcome, ())
    return details | {name: translate(details[name]) for name in names}


def punch_from(number: int, at: int, details: dict[str, Any]) -> Punch:
    direction = _DIRECTIONS[details["direction"]]
    return Punch(at, direction, details.get("job", ""), number, details.get("doubt", ""))


def leave_from(number: int, at: int, details: dict[str, Any]) -> Leave:
    return Leave(day_filed_at(at), LeaveKind(details["kind"]), details["seconds"], number)


def key_details(punch: Punch) -> Details:
    """Of a punch that happens as it is recorded."""
    details: Details = {"direction": punch.direction, "job": punch.job, "doubt": punch.doubt}
    return {name: value for name, value in details.items() if value}


def punch_details(punch: Punch) -> Details:
    return filed_at(punch.at) | key_details(punch)


def leave_details(leave: Leave) -> Details:
    return filed_at(noon_of(leave.day)) | {"kind": leave.kind, "seconds": leave.seconds}


def moment_of(entry: Punch | Leave) -> int:
    return entry.at if isinstance(entry, Punch) else noon_of(entry.day)


def mention_of(entry: Punch | Leave) -> Details:
    return filed_at(moment_of(entry)) | {"punch": entry.number}


def filed_at(at: int) -> Details:
    return {"at": datetime.fromtimestamp(at, UTC).isoformat()}


def noon_of(day: date) -> int:
    """Where a whole day's entry is filed, whatever the terminal's zone is or becomes."""
    return int(datetime.combine(day, time(12), UTC).timestamp())


def day_filed_at(noon: int) -> date:
    return datetime.fromtimestamp(noon, UTC).date()
