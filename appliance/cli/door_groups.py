"""handgate door-groups"""

import json
from collections.abc import Sequence
from pathlib import Path

from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.office import door_groups
from appliance.store.doors import UnknownDoorError
from appliance.store.home import open_home


def show(folder: Path) -> None:
    with open_home(folder) as home:
        for group in home.doors.groups():
            print(json.dumps(group._asdict() | {"doors": sorted(group.doors)}, ensure_ascii=False))


def set_group(
    folder: Path, name: str, doors: Sequence[str], restricted: bool | None, ahead: bool, reason: str
) -> None:
    with acting(folder, reason) as (home, act):
        try:
            say(door_groups.set_group(home, name, doors, restricted, act, ahead))
        except UnknownDoorError as error:
            raise HandgateError(f"{error}: if it is yet to join, give --ahead") from error


def remove(folder: Path, name: str, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        home.doors.remove_group(name, act)
    say(f"Removed {name}.")
