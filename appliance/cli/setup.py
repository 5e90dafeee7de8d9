"""handgate setup"""

import re
import secrets
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from appliance.access.settings import Settings
from appliance.cli import homes
from appliance.cli.common import say
from appliance.cli.questions import answer, choice
from appliance.cli.setup_parts import Answers, for_a_desk, for_a_unit
from appliance.errors import HandgateError
from appliance.files.private import write_private
from appliance.files.toml import describe, read_toml, toml_text
from appliance.hardware.wiring import Button, OsdpPanel, Wiring
from appliance.store.home import CONFIG, DATABASE, KEY, PANEL_KEY, WIRING

CONTACTS = {
    "strike": "Feed the strike through the relay's COM and NO contacts.",
    "maglock": "Feed the maglock through the fire release, the exit button, and the relay's COM"
    " and NC contacts, in series. Leaving must never depend on the Pi.",
}


def run(folder: Path, given: Answers, desk: bool) -> None:
    """What an earlier wiring file says, and this does not ask, stays as it is."""
    is_new = not any((folder / name).exists() for name in (DATABASE, KEY))
    settings = _settings(folder, given.timezone)
    old = _old_wiring(folder)
    is_for_a_unit = given.are_for_a_unit
    if desk and (old.get("lock") or old.get("panel") or is_for_a_unit):
        raise HandgateError("--desk has no lock, keypad or display, and is not for a unit that has")
    was_a_desk = bool(old) and old["pins"] is None and old["keypad"] == {"kind": "console"}
    answers = (
        for_a_desk(given, old)
        if desk or (was_a_desk and not is_for_a_unit)
        else for_a_unit(given, old)
    )
    usual = str(old.get("mains_hz", 50))
    mains = choice("--mains", given.mains, "The mains frequency, in Hz", ("50", "60"), usual)
    try:
        wiring = Wiring.model_validate(old | answers | {"mains_hz": int(mains)})
        fitted = _fitted(settings, wiring, given)
    except ValidationError as error:
        raise HandgateError(describe(error)) from error
    if is_new:
        homes.init(folder, fitted, None)
    elif fitted != settings or not (folder / CONFIG).exists():
        write_private(folder / CONFIG, toml_text(fitted).encode())
    write_private(folder / WIRING, toml_text(wiring).encode())
    say(f"Wrote {folder / WIRING}.")
    if lock := wiring.lock:
        resistor = "ground" if lock.relay_on == "high" else "3.3 V"
        say(f"Drive the relay from GPIO{lock.pin}, with 10 kΩ from its input to {resistor}.")
        say(f"{CONTACTS[lock.kind]} Mount the relay on the secure side of the wall.")
    _explain(folder, wiring)
    if fitted.household:
        say("It serves a household: the button and a hand open the door, with no ID or PIN.")
    if settings.household and not fitted.household:
        say("The menu takes a PIN: give the administrator one with `handgate people set 1 --pin`.")
    say("A running terminal reads this when it restarts." if old else "Next: `handgate calibrate`.")


def _settings(folder: Path, timezone: str | None) -> Settings:
    if not (folder / CONFIG).exists():
        return answer(timezone, "The time zone", system_zone(), homes.settings_for)
    settings = read_toml(folder / CONFIG, Settings)
    if timezone and homes.settings_for(timezone).timezone != settings.timezone:
        raise HandgateError(f"this terminal has another time zone: change it in {folder / CONFIG}")
    return settings


def _old_wiring(folder: Path) -> dict[str, Any]:
    try:
        return read_toml(folder / WIRING, Wiring).model_dump() if (folder / WIRING).exists() else {}
    except HandgateError as error:
        raise HandgateError(f"{error}; mend that, or delete the file to start afresh") from error


def _fitted(settings: Settings, wiring: Wiring, given: Answers) -> Settings:
    panel, was = None, settings.panel
    if wiring.panel:
        usual = str(was.bits if was else 26)
        formats = ("26", "34", "37")
        bits = choice("--card-format", given.card_format, "The panel's card bits", formats, usual)
        usual = str(was.facility).lower() if was else ""
        facility = answer(given.facility, "Its facility code, or none", usual, _facility)
        panel = {"bits": int(bits), "facility": facility}
    household = isinstance(wiring.keypad, Button) or (settings.household and not wiring.pins)
    serves = given.serves or "door"
    if not household:
        uses = ("door", "clock", "both")
        serves = choice("--serves", given.serves, "A door, or a time clock", uses, settings.serves)
    changes = {"panel": panel, "household": household, "serves": serves}
    return Settings.model_validate(settings.model_dump() | changes)


def _facility(text: str) -> int | None:
    if not re.fullmatch("[0-9]{1,9}|none", text.lower()):
        raise HandgateError("a panel needs --facility: the code that it expects, or none")
    return int(text) if text.isdigit() else None


def _explain(folder: Path, wiring: Wiring) -> None:
    for switch, pin in wiring.switches.items():
        say(f"Wire the {switch} switch from GPIO{pin} to ground.")
    if reader := wiring.reader:
        say(f"Wire D0 to GPIO{reader.d0} and D1 to GPIO{reader.d1}, through a level shifter.")
    if isinstance(wiring.panel, OsdpPanel):
        from appliance.hardware.drivers.osdp_uplink import write_key

        if not (folder / PANEL_KEY).exists():
            write_key(folder / PANEL_KEY, secrets.token_bytes(16))
        say(f"The panel must poll address {wiring.panel.address} at {wiring.panel.baud} baud.")
        say("Give it the key from `handgate osdp key`, or run `handgate osdp pair`.")
    elif wiring.panel:
        say("Add `dtoverlay=spi0-2cs,no_miso` to config.txt for Wiegand output, and reboot.")


def system_zone() -> str:
    return str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2] or "UTC"
