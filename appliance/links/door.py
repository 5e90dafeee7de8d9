"""The door's state, as other systems are told it."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from appliance.daemon.control import ask
from appliance.errors import HandgateError


class DoorNews(BaseModel):
    running: bool = False
    unlocked: bool = False
    is_open: bool = False
    suspended: str | None = None
    alarms: list[str] = []
    ailments: list[str] = []


def door_news(folder: Path) -> DoorNews:
    with suppress(HandgateError):
        status = ask(folder).model_dump(mode="json", include={*DoorNews.model_fields})
        return DoorNews(running=True, **status)
    return DoorNews()
