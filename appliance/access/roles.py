"""What each account of the console, and each token of its API, may do."""

from enum import StrEnum


class Scope(StrEnum):
    READ = "read"
    METRICS = "metrics"
    ENROL = "enrol"
    AUTHORITY = "authority"
    HOURS = "hours"
    PAYROLL = "payroll"
    DOOR = "door"
    UNLOCK = "unlock"
    MAINTAIN = "maintain"
    ACCOUNTS = "accounts"


MEANINGS = {
    Scope.READ: "See the door, people, schedules, events and health",
    Scope.METRICS: "Read the Prometheus metrics",
    Scope.ENROL: "Add, change, enrol and remove ordinary people; see the live view",
    Scope.AUTHORITY: "With enrol: change staff, levels and thresholds, waive the hand, import",
    Scope.HOURS: "See and export timesheets",
    Scope.PAYROLL: "Correct, import and approve hours, and set payroll IDs",
    Scope.DOOR: "Lock down, give the all-clear, and change schedules and holidays",
    Scope.UNLOCK: "Unlock the door, if that has been switched on",
    Scope.MAINTAIN: "Calibrate, and back up",
    Scope.ACCOUNTS: "Manage accounts and tokens",
}
NEVER_FOR_TOKENS = {Scope.ACCOUNTS}  # or revoking one would not end what it had made


class Role(StrEnum):
    VIEWER = "viewer"
    ENROLLER = "enroller"
    PAYROLL = "payroll"
    ADMINISTRATOR = "administrator"

    @property
    def scopes(self) -> frozenset[Scope]:
        return frozenset({Scope.READ, Scope.METRICS, *_BEYOND_READING[self]})


_BEYOND_READING: dict[Role, set[Scope]] = {
    Role.VIEWER: set(),
    Role.ENROLLER: {Scope.ENROL},
    Role.PAYROLL: {Scope.HOURS, Scope.PAYROLL},
    Role.ADMINISTRATOR: {*Scope},
}
