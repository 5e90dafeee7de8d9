"""What the journal can say."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from appliance.access.stamp import Stamp

Detail = str | float | None
Details = dict[str, Detail]


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"  # not shown to be that person
    REFUSED = "refused"  # shown to be, but not allowed
    PLACE_AGAIN = "place again"
    ABANDONED = "abandoned"
    LOCKED_OUT = "locked out"
    DURESS = "duress"

    EXIT_REQUEST = "exit request"
    UNLOCKED = "unlocked"
    PERIOD_BEGAN = "unlock period began"
    PERIOD_ENDED = "unlock period ended"
    FORCED = "forced"
    HELD_OPEN = "held open"
    TAMPER = "tamper"
    LOCKDOWN_SWITCH = "lockdown switch"
    AUX_INPUT = "aux input"
    EXIT_STUCK = "exit stuck"
    ALARM_ENDED = "alarm ended"
    LOCKDOWN = "lockdown"
    TAMPER_EXCUSED = "tamper excused"
    ALL_CLEAR = "all clear"

    PUNCH = "punch"
    PUNCH_PLACED = "punch placed"  # in time: its own event has only an untrusted clock's
    PUNCH_IMPORTED = "punch imported"
    PUNCH_ADDED = "punch added"
    PUNCH_APPROVED = "punch approved"
    LEAVE = "leave added"
    VOIDED = "voided"
    PAY_PERIOD_APPROVED = "pay period approved"
    HOURS_APPROVED = "hours approved"
    PAY_PERIOD_REOPENED = "pay period reopened"

    SIGNED_IN = "signed in"
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"
    CONSENTED = "consented"
    WITHDREW = "withdrew"
    ENROLLED = "enrolled"
    NOT_ENROLLED = "not enrolled"
    DESTROYED = "template destroyed"
    EXPORTED = "exported"
    LOCKOUT_ENDED = "lockout ended"
    SCHEDULE = "schedule changed"
    HOLIDAY = "holiday changed"
    RECOVERY = "recovery"
    KEY_CHANGED = "panel key changed"

    ACCOUNT = "account changed"
    TOKEN = "token changed"
    CONSOLE = "console changed"
    CODE = "console code shown"
    GUESSES_LIMITED = "guesses limited"
    SETTINGS = "settings changed"
    CLOCK_CONFIRMED = "clock confirmed"
    REFITTED = "refitted"
    FAULT = "fault"
    NEEDS_CARE = "needs care"
    MENDED = "mended"
    CALIBRATION_BEGAN = "calibration began"
    CALIBRATED = "calibrated"
    BACKED_UP = "backed up"
    RESTORED = "restored"

    DOOR_GROUP = "door group changed"
    LINK = "link changed"
    OVERRULED = "overruled"  # by what another terminal did at the same time


@dataclass(frozen=True)
class Record:
    outcome: Outcome
    person: str | None = None  # the UUID of whomever it concerns
    details: Details = field(default_factory=dict)
    by: str | None = None  # the UUID of whoever authorised it, or else what did


class Act(NamedTuple):
    """Who changes something, when and why."""

    by: str
    stamp: Stamp
    reason: str | None = None

    def record(self, outcome: Outcome, person: str | None = None, **details: Detail) -> Record:
        why: Details = {"reason": self.reason} if self.reason else {}
        return Record(outcome, person, details | why, self.by)
