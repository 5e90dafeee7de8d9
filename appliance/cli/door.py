"""handgate door, handgate recover, handgate osdp"""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from appliance.access.records import Outcome
from appliance.cli.acting import act_now, acting
from appliance.cli.common import say
from appliance.daemon.control import NotRunningError, Request, Status, ask
from appliance.errors import HandgateError
from appliance.links.door import door_status
from appliance.store.home import PANEL_KEY, open_home
from appliance.store.invitation import RECOVERY_SECONDS


def status(folder: Path) -> None:
    with open_home(folder) as home:
        now = door_status(home, NotRunningError)
    shown = "running", "suspended", "unlocked", "unlock_period", "is_open", "alarms"
    print(json.dumps({name: now[name] for name in shown if name in now}))


def unlock(folder: Path, reason: str) -> None:
    act = act_now(reason=reason)
    ask(folder, Request(asks="unlock", by=act.by, reason=act.reason))
    say("The door is unlocked, and will lock again by itself.")


def lock_down(folder: Path, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        home.journal.note(act, Outcome.LOCKDOWN)
    _running(folder)  # being asked makes it act at once
    say("Only administrators can come in, until `handgate door clear`.")


def clear(folder: Path, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        home.journal.note(act, Outcome.ALL_CLEAR)
    if (now := _running(folder)) and now.suspended:
        say(f"Cleared, but entry stays suspended while its switch is on: {now.suspended}.")
    else:
        say("Cleared.")


def recover(folder: Path, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        home.journal.note(act, Outcome.RECOVERY)
        home.invitation.issue(act.stamp)
    say(
        f"For {RECOVERY_SECONDS / 60:.0f} minutes, the button inside the case enrols one"
        " administrator: someone new, or someone who is enrolled. Nobody has been erased."
    )


def panel_key(folder: Path, renew: bool, reason: str) -> None:
    from appliance.hardware.drivers.osdp_uplink import read_key

    if renew:
        set_panel_key(folder, secrets.token_bytes(16), reason)
    if not (folder / PANEL_KEY).exists():
        raise HandgateError("this unit has no OSDP key: run `handgate setup`, or give --new")
    if (key := read_key(folder / PANEL_KEY)) is None:
        raise HandgateError("there is no key until the panel has set one")
    print(key.hex())


def set_panel_key(folder: Path, key: bytes | None, reason: str) -> None:
    from appliance.hardware.drivers.osdp_uplink import write_key

    with acting(folder, reason) as (home, act):
        home.journal.note(act, Outcome.KEY_CHANGED, pairing=key is None)
        write_key(folder / PANEL_KEY, key)
    if key is None:
        say("Whoever first sets a key on this bus has it. No card is sent until then.")
    say("A running terminal reads this when it restarts.")


def _running(folder: Path) -> Status | None:
    with suppress(NotRunningError):
        return ask(folder)
    return None
