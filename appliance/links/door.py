"""The door's state, as the shell, the console and other systems are told it."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from appliance.daemon.control import ask
from appliance.errors import HandgateError
from appliance.store.home import Home


class DoorNews(BaseModel):
    running: bool = False
    unlocked: bool = False
    is_open: bool = False
    suspended: str | None = None
    alarms: list[str] = []
    ailments: list[str] = []


def door_status(home: Home, tolerated: type[HandgateError] = HandgateError) -> dict[str, Any]:
    """What the terminal says; or, if asking it fails so, what the journal can tell."""
    with suppress(tolerated):
        return {"running": True} | ask(home.folder).model_dump(mode="json", exclude={"frames"})
    return {"running": False, "suspended": home.journal.suspension()}


def door_news(home: Home) -> DoorNews:
    return DoorNews(**door_status(home))
