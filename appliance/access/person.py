"""Someone who is known to the terminal, with or without a template."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum, StrEnum
from uuid import uuid4

from appliance.errors import HandgateError

MAX_ID_LENGTH, MAX_NAME_LENGTH = 14, 200
PIN_DIGITS = range(4, 11)
THRESHOLDS = range(80, 111)  # percent of the site's; at the top, four times its false accepts
_ID = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{MAX_ID_LENGTH - 1}}}")
_PAYROLL_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


class Level(IntEnum):
    """Each may do all that those below it may."""

    USER = 0
    SUPERVISOR = 1
    ENROLLER = 2
    ADMINISTRATOR = 3

    def __str__(self) -> str:
        return self.name.lower()


class Entry(StrEnum):
    """What the door asks for."""

    HAND = "hand"
    HAND_AND_PIN = "hand+pin"
    CARD_AND_PIN = "card+pin"


class Side(StrEnum):
    RIGHT = "right"
    LEFT = "left"


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str = ""
    level: Level = Level.USER
    enabled: bool = True
    entry: Entry = Entry.HAND
    hand: Side = Side.RIGHT
    card: str | None = None
    pin: bytes | None = field(default=None, repr=False)  # a keyed digest
    threshold: int = 100
    schedule: str | None = None
    valid_from: date | None = None
    valid_until: date | None = None  # the last day that is valid
    payroll_id: str | None = None
    door_groups: str | None = None  # their names, joined by commas
    uuid: str = field(default_factory=lambda: str(uuid4()))

    def check(self) -> None:
        check_id(self.id)
        check_name(self.name)
        if self.payroll_id:
            check_payroll_id(self.payroll_id)
        if self.threshold not in THRESHOLDS:
            raise HandgateError(
                f"a threshold is {THRESHOLDS[0]} to {THRESHOLDS[-1]} percent, not {self.threshold}"
            )
        if self.entry is not Entry.HAND and not self.pin:
            raise HandgateError(f"entry by {self.entry} needs a PIN")
        if self.entry is Entry.CARD_AND_PIN and not self.card:
            raise HandgateError(f"entry by {self.entry} needs a card")
        if self.valid_from and self.valid_until and self.valid_until < self.valid_from:
            raise HandgateError(f"valid until {self.valid_until} is before {self.valid_from}")


def check_id(text: str) -> None:
    if not _ID.fullmatch(text):
        raise HandgateError(f"an ID is 1 to {MAX_ID_LENGTH} digits or letters, not {text[:40]!r}")


def check_name(text: str) -> None:
    if len(text) > MAX_NAME_LENGTH:
        raise HandgateError(f"a name has at most {MAX_NAME_LENGTH} characters")
    if not text.isprintable() and any(map(_is_no_text, text)):
        raise HandgateError(f"the name {text!r} holds a control character")


def check_reason(text: str) -> None:
    if len(text) > MAX_NAME_LENGTH or any(map(_is_no_text, text)):
        raise HandgateError(f"a reason is one line of at most {MAX_NAME_LENGTH} characters")


def _is_no_text(character: str) -> bool:
    """XML, and so a workbook, cannot hold the last two."""
    return unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff"


def check_payroll_id(text: str) -> None:
    if not _PAYROLL_ID.fullmatch(text):
        raise HandgateError(f"a payroll ID is up to 40 digits or letters, not {text[:50]!r}")


def check_pin(text: str) -> None:
    if not (text.isascii() and text.isdigit() and len(text) in PIN_DIGITS):
        raise HandgateError(f"a PIN is {PIN_DIGITS[0]} to {PIN_DIGITS[-1]} digits")


def folded(typed_id: str) -> str:
    """No two people may share this: a panel or a payroll program would take 0042 for 42."""
    return (typed_id.lstrip("0") or "0") if typed_id.isdigit() else typed_id.lower()
