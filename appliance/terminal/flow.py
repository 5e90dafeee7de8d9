"""How a dialogue is written: a generator that yields actions, and waits for events."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Protocol, TypeAlias, TypeVar

from appliance.access.person import Person
from appliance.access.records import Record
from appliance.access.rules import Calendar, Refusal, Rules
from appliance.access.settings import Settings
from appliance.access.stamp import Stamp
from appliance.access.tries import Tries
from appliance.access.wiegand import Card
from appliance.attendance.approvals import Lock
from appliance.attendance.ledger import Ledger
from appliance.attendance.punches import Leave, Punch
from appliance.attendance.workdays import Workdays
from appliance.geometry.ailments import Ailment
from appliance.matching.gallery import Gallery
from appliance.matching.matcher import Matcher
from appliance.matching.template import Template
from appliance.terminal.messages import Action, Event

ANSWER_SECONDS = 3.0


@dataclass(frozen=True)
class Wait:
    """Yields the next event of these kinds, or None if the time is up or `*` is pressed."""

    kinds: tuple[type[Event], ...]
    seconds: float


@dataclass(frozen=True)
class Owe:
    """A punch to keep if the dialogue ends without it, by a fault too; but not if `*` ends it."""

    punch: Record | None


Result = TypeVar("Result")
Flow: TypeAlias = Generator[Action | Wait | Owe, Event | None, Result]


class Directory(Protocol):
    def with_id(self, typed_id: str) -> Person | None: ...

    def meant_by(self, typed_id: str) -> Person | None: ...

    def with_uuid(self, uuid: str) -> Person | None: ...

    def with_card(self, card: Card) -> Person | None: ...

    def unused_number(self) -> str: ...

    def pin_digest(self, uuid: str, pin: str) -> bytes: ...

    def check(self, person: Person) -> None:
        """Raises if they could not be saved."""


class Hands(Protocol):
    def of(self, person: str) -> Template | None: ...

    def has(self, person: str) -> bool: ...


class Records(Protocol):
    """What a hand is judged by. A `Context` has it, and so has a terminal's `Home`."""

    @property
    def settings(self) -> Settings: ...

    @property
    def people(self) -> Directory: ...

    @property
    def templates(self) -> Hands: ...


class Timecards(Protocol):
    workdays: Workdays

    def ledger(self, person: str, since: int, before: int) -> Ledger: ...

    def lock_on(self, person: str, entry: Punch | Leave) -> Lock | None: ...


@dataclass(frozen=True)
class Context:
    """What a dialogue can look up. Another process may change any of it during a wait."""

    settings: Settings
    now: Callable[[], Stamp]
    people: Directory
    templates: Hands
    calendar: Calendar
    timecards: Timecards
    rules: Rules
    tries: Callable[[str], Tries | None]
    matcher: Callable[[], Matcher]
    gallery: Callable[[], Gallery | None]  # None while it is being read
    ailment: Callable[[], Ailment | None]  # of the board, lamp or camera
    suspension: Callable[[], Refusal | None]
    is_invited: Callable[[], bool]
    has_unwritten_punches: Callable[[], bool]
