"""A person's details as text: in a file's cells, or in a command's options."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from appliance.access.door_groups import names_in
from appliance.access.person import Entry, Level, Person, Side, check_pin
from appliance.access.records import Act
from appliance.access.wiegand import card_name
from appliance.errors import HandgateError
from appliance.files.dates import Order, read_date
from appliance.store.home import Home

DATES = ("valid_from", "valid_until")
FIELDS = (
    "name",
    "level",
    "enabled",
    "entry",
    "hand",
    "card",
    "pin",
    "threshold",
    "schedule",
    *DATES,
    "payroll_id",
    "door_groups",
)
_CLEARED = {"schedule": "always"} | dict.fromkeys(
    ("card", "pin", "payroll_id", "door_groups", *DATES), "none"
)
_TRUTHS = dict.fromkeys(("yes", "y", "true", "1", "active", "enabled"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "inactive", "disabled", "terminated", "left"), False
)
_CHOICES: dict[str, Mapping[str, object]] = {
    "level": {str(each): each for each in Level} | {"admin": Level.ADMINISTRATOR},
    "enabled": _TRUTHS,
    "entry": {str(each): each for each in Entry},
    "hand": {str(each): each for each in Side} | {"r": Side.RIGHT, "l": Side.LEFT},
}


def amended(
    home: Home, person: Person, texts: Mapping[str, str | None], order: Order | None = None
) -> Person:
    """What is empty stays as it was; `none` clears it."""
    changes = {
        name: _value(home, person, name, text, order)
        for name in FIELDS
        if (text := " ".join((texts.get(name) or "").split()))
    }
    after = replace(person, **changes)
    needs_digits = changes.get("pin") or changes.get("entry", Entry.HAND) is not Entry.HAND
    if home.settings.household and needs_digits:
        raise HandgateError("a household has no keypad for a PIN")
    if home.settings.household and not home.people.with_uuid(person.uuid):
        raise HandgateError(
            "a household's people are enrolled at the terminal, and named here after"
        )
    if "entry" not in changes and "pin" in changes:
        # A user's PIN has no other use than at the door.
        if after.pin and (after.level, after.entry) == (Level.USER, Entry.HAND):
            return replace(after, entry=Entry.HAND_AND_PIN)
        if not after.pin and after.entry is Entry.HAND_AND_PIN:
            return replace(after, entry=Entry.HAND)
    return after


def give_payroll_id(home: Home, uuid: str, text: str, act: Act) -> None:
    """Whether or not they have been removed."""
    if not text.strip():
        raise HandgateError("give a payroll ID, or `none`")
    with home.database.transaction():
        if person := home.people.with_uuid(uuid):
            home.people.save(amended(home, person, {"payroll_id": text}), act)
        else:
            home.people.give_payroll_id(uuid, None if text.lower() == "none" else text, act)


def described(person: Person, is_enrolled: bool) -> dict[str, str | int | bool | None]:
    return {
        "id": person.id,
        "name": person.name,
        "level": str(person.level),
        "enabled": person.enabled,
        "entry": person.entry,
        "hand": person.hand,
        "enrolled": is_enrolled,
        "card": person.card,
        "has_pin": bool(person.pin),
        "threshold": person.threshold,
        "schedule": person.schedule,
        "valid_from": str(person.valid_from or "") or None,
        "valid_until": str(person.valid_until or "") or None,
        "payroll_id": person.payroll_id,
        "door_groups": person.door_groups,
    }


def _value(home: Home, person: Person, name: str, text: str, order: Order | None) -> Any:
    word = text.lower()
    if name in _CLEARED and word in ("none", _CLEARED[name]):
        return None
    if name in _CHOICES:
        if (choice := _CHOICES[name].get(word.replace(" ", ""))) is None:
            raise HandgateError(f"{name} is one of {', '.join(_CHOICES[name])}; not {text[:40]!r}")
        return choice
    match name:
        case "name":
            return unicodedata.normalize("NFC", text)
        case "payroll_id":
            return text
        case "card":
            return card_name(text)
        case "pin":
            check_pin(text)
            return home.people.pin_digest(person.uuid, text)
        case "threshold":
            if not (number := re.fullmatch(r"([0-9]{1,3})([.,]0+)? ?%?", text)):
                raise HandgateError(f"a threshold is a whole percentage, not {text[:40]!r}")
            return int(number[1])
        case "door_groups":
            return ",".join(sorted({_group(home, each) for each in names_in(text) or [text]}))
        case "schedule":
            if schedule := home.calendar.schedule(text):
                return schedule.name
            raise HandgateError(f"no schedule is named {text[:40]!r}")
    return read_date(text, order)


def _group(home: Home, name: str) -> str:
    if group := home.doors.group(name):
        return group.name
    raise HandgateError(f"no door group is named {name[:40]!r}")
