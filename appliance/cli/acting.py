"""A change made from the shell, with who made it, when and why."""

import os
import pwd
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from appliance.access.person import Person, check_reason
from appliance.access.records import Act
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.hardware.clock import SystemClock
from appliance.store.home import Home, open_home
from appliance.store.journal import Journal

SCRUB_SECONDS = 3.0
NOT_SCRUBBED = (
    "Another program is reading the database, so its log still holds what has been destroyed."
    " A running terminal, or the next change, will empty it."
)


@contextmanager
def acting(folder: Path, reason: str) -> Iterator[tuple[Home, Act]]:
    with open_home(folder) as home:
        yield home, act_now(home.journal, reason)
        deadline = time.monotonic() + SCRUB_SECONDS
        while not home.database.scrub():
            if time.monotonic() > deadline:
                say(NOT_SCRUBBED)
                break
            time.sleep(0.1)


def act_now(journal: Journal | None = None, reason: str = "") -> Act:
    check_reason(reason)
    return Act(
        shell_user(), SystemClock(journal.last_trusted_time() if journal else None).stamp(), reason
    )


def now() -> int:
    return SystemClock().stamp().at


def shell_user() -> str:
    name = str(os.getuid())
    with suppress(KeyError):
        name = pwd.getpwuid(os.getuid()).pw_name
    return f"shell user {(os.getuid() == 0 and os.environ.get('SUDO_USER')) or name}"


def holder_of(home: Home, typed_id: str) -> Person:
    if person := home.people.with_id(typed_id):
        return person
    near = home.people.meant_by(typed_id)
    hint = f": did you mean {near.id}?" if near else ""
    raise HandgateError(f"nobody has the ID {typed_id[:40]!r}{hint}")
