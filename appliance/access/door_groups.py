"""Which of a site's doors someone may use."""

import re
from collections.abc import Collection
from typing import NamedTuple

from appliance.errors import HandgateError

_DOOR = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")


class DoorGroup(NamedTuple):
    name: str
    doors: frozenset[str]
    restricted: bool = False  # whether its doors are shut to those who have no group of theirs


def read_door(text: str) -> str:
    if not _DOOR.fullmatch(name := text.strip().lower()):
        raise HandgateError(
            f"a door's name is up to 40 letters (a to z), digits and dashes, not {text[:50]!r}"
        )
    return name


def names_in(text: str | None) -> list[str]:
    return [*filter(None, map(str.strip, re.split("[,;]", text or "")))]


def admits(door: str, groups: Collection[DoorGroup], held: str | None) -> bool:
    """An ordinary group keeps its people to its doors. A restricted one only adds its own."""
    names = {each.lower() for each in names_in(held)}
    own = [each for each in groups if each.name.lower() in names]
    if any(door in each.doors for each in own):
        return True
    is_confined = len(names) > sum(each.restricted for each in own)  # by one that has gone, too
    return not (is_confined or any(x.restricted and door in x.doors for x in groups))


def narrower(groups: Collection[DoorGroup], one: str | None, other: str | None) -> str | None:
    """From two lists of someone's groups, one that adds no restricted door and lifts no limit."""
    restricted = {each.name.lower() for each in groups if each.restricted}
    first, second = {*names_in(one)}, {*names_in(other)}
    limits = [{x for x in each if x.lower() not in restricted} for each in (first, second)]
    kept = (first & second) | ((limits[0] & limits[1]) or limits[1] or limits[0])
    return ",".join(sorted(kept)) or None
