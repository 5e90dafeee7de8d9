"""A door group, from what was typed."""

from collections.abc import Sequence

from appliance.access.door_groups import DoorGroup, names_in, read_door
from appliance.access.records import Act
from appliance.errors import HandgateError
from appliance.store.home import Home


def set_group(
    home: Home, name: str, doors: Sequence[str], restricted: bool | None, act: Act, ahead: bool
) -> str:
    """What there is to say of it. Unless it is told otherwise, a restricted one stays so."""
    if not (named := frozenset(map(read_door, names_in(",".join(doors))))):
        raise HandgateError("a door group has at least one door")
    with home.database.transaction():
        old = home.doors.group(name := " ".join(name.split()))
        restricted = bool(old and old.restricted) if restricted is None else restricted
        home.doors.set_group(DoorGroup(name, named, restricted), act, ahead)
    effect = "Nobody else may use them" if restricted else "Its people are kept to those"
    return f"{name}: {', '.join(sorted(named))}. {effect}."
