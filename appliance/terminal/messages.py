"""The events that reach the terminal, and the actions with which it answers."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from appliance.access.alarms import Alarm, Switch
from appliance.access.person import Person, Side
from appliance.access.records import Details, Record
from appliance.access.schedules import Schedule
from appliance.access.tries import Tries
from appliance.access.wiegand import Card
from appliance.attendance.punches import Direction, Leave, Punch
from appliance.geometry.arrays import Floats
from appliance.geometry.reading import Reading, Reason
from appliance.matching.template import Template
from appliance.terminal.prompts import Prompt

ENTER, CANCEL, BELL, YES = "#", "*", "A", "1"
PUNCH_KEYS = {"B": Direction.IN, "C": Direction.OUT, "D": Direction.BREAK}


@dataclass(frozen=True)
class Key:
    key: str


@dataclass(frozen=True)
class EnrolButton:
    """The one inside the case."""


@dataclass(frozen=True)
class Sensed:
    switch: Switch
    on: bool
    is_as_found: bool = False  # at the start, and so no change


@dataclass(frozen=True)
class PanelGranted:
    pass


Input = Key | EnrolButton | Card | Sensed | PanelGranted


@dataclass(frozen=True)
class Cancel:
    pass


@dataclass(frozen=True)
class PunchKey:
    direction: Direction


@dataclass(frozen=True)
class Errand:
    """From the console: to enrol someone or, with nobody named, to let anyone practise."""

    by: str
    person: Person | None = None  # as they were when it was authorised
    hand: Side = Side.RIGHT
    code: str = ""  # to be typed first


@dataclass(frozen=True)
class BoardClear:
    pass


@dataclass(frozen=True)
class Measured:
    snapshots: tuple[Reading, ...]


@dataclass(frozen=True)
class Unmeasured:
    reason: Reason


@dataclass(frozen=True)
class Fault:
    cause: str
    person: str | None = None  # whose visit it spoiled, if that is known


class CameraFault(Fault):
    """It comes at every failed restart, so it must not cut into anyone's typing."""


@dataclass(frozen=True)
class Tick:
    """Time has passed."""


Event = Input | Cancel | PunchKey | Errand | BoardClear | Measured | Unmeasured | Fault | Tick


class Watch(Enum):
    """What the camera is wanted for. The light is on unless that is nothing."""

    NOTHING = auto()
    BOARD = auto()
    HAND = auto()
    INSPECTION = auto()  # of the empty board


@dataclass(frozen=True)
class Show:
    prompt: Prompt
    detail: str = ""


@dataclass(frozen=True)
class Count:
    claim: str
    tries: Tries | None


@dataclass(frozen=True)
class Judge:
    """A decision and the counts of tries that it leaves, committed together."""

    record: Record
    counts: tuple[Count, ...]
    proved: Person | None = None  # as they were when it was made


@dataclass(frozen=True)
class Compared:
    """For the console alone, like the next: nothing is decided by it."""

    person: str | None
    matches: bool
    grounds: Details


@dataclass(frozen=True)
class Progress:
    placements: int  # that an enrolment has kept so far


@dataclass(frozen=True)
class Raise:
    """Never fails, and shows nothing."""

    alarm: Alarm
    person: str | None


@dataclass(frozen=True)
class Keep:
    """Never fails: the record waits until the journal can take it."""

    record: Record


@dataclass(frozen=True)
class Admit:
    card: Card | None = None  # for the panel, if it is the panel that unlocks


@dataclass(frozen=True)
class Adapt:
    """Lets a template learn from a hand that was let in. The door does not wait for that."""

    person: str
    measured: Floats
    threshold: float  # that it passed


@dataclass(frozen=True)
class Enrol:
    person: Person
    template: Template
    resembles: str | None = None  # the UUID of someone else whose hand it matches
    is_invited: bool = False


@dataclass(frozen=True)
class Remove:
    person: str


@dataclass(frozen=True)
class EndLockout:
    claim: str
    person: str | None


@dataclass(frozen=True)
class MarkDay:
    day: date
    is_holiday: bool


@dataclass(frozen=True)
class AddToCard:
    person: str
    entry: Punch | Leave


@dataclass(frozen=True)
class Review:
    number: int  # of a punch
    is_approved: bool  # or else it is voided


@dataclass(frozen=True)
class ConsoleCode:
    code: str


Change = (
    Person
    | Enrol
    | Remove
    | EndLockout
    | Schedule
    | MarkDay
    | AddToCard
    | Review
    | ConsoleCode
    | Record
)


@dataclass(frozen=True)
class Make:
    change: Change
    by: str
    assumed: tuple[Person, ...] = ()  # it is not made if any of them has changed


Action = (
    Show
    | Watch
    | Record
    | Count
    | Judge
    | Compared
    | Progress
    | Raise
    | Keep
    | Admit
    | Adapt
    | Make
)
