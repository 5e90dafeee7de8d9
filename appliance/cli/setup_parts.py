"""The questions of `handgate setup` about what is wired, and the tables that they fill."""

import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from appliance.cli.common import say
from appliance.cli.questions import answer, choice
from appliance.errors import HandgateError
from appliance.hardware.wiring import RELAY_PINS, SWITCH_PINS

KEYBOARDS, CAMERAS = Path("/dev/input/by-id"), Path("/dev/v4l/by-id")
ADAPTERS = Path("/dev/serial/by-id")
USB_SIZE = (1920, 1080)
LOCKS = """\
A strike is fail-secure: power unlocks it, and the inside handle always opens the door.
A maglock is fail-safe: power holds it shut.
With wiegand or osdp, this unit is a card reader to a panel that works the lock. Prefer osdp."""
LOCK_KINDS = ("strike", "maglock")


class Answers(NamedTuple):
    timezone: str | None
    serves: str | None
    camera: str | None
    mains: str | None
    lock: str | None
    relay_on: str | None
    keypad: str | None
    display: str | None
    card_format: str | None
    facility: str | None
    switches: str | None
    reader: str | None

    @property
    def are_for_a_unit(self) -> bool:
        return any(self[self._fields.index("lock") :])


def for_a_desk(given: Answers, old: dict[str, Any]) -> dict[str, object]:
    console = {"kind": "console"}
    camera = _camera(given.camera or old.get("camera", {}).get("kind", "usb"), old)
    return {"lamp": False, "pins": None, "keypad": console, "display": console, "camera": camera}


def for_a_unit(given: Answers, old: dict[str, Any]) -> dict[str, object]:
    def kind(part: str, default: str) -> str:
        was = (old.get(part) or {}).get("kind", default)
        return default if was == "console" else str(was)

    door = _door(given, old)
    keypads = ("matrix", "usb", "reader", "button")
    was = "reader" if old and not old["keypad"] else kind("keypad", "matrix")
    keypad = choice(
        "--keypad", given.keypad, "The keypad; one button for a household", keypads, was
    )
    door |= {"switches": _switches(given, old, bool(door["lock"])), "reader": _reader(given, old)}
    displays = ("none", "ssd1306", "sh1106")
    display = choice("--display", given.display, "The OLED", displays, kind("display", "none"))
    camera = choice("--camera", given.camera, "The camera", ("pi", "usb"), kind("camera", "pi"))
    answers: dict[str, object] = door | {"camera": _camera(camera, old)}
    if not old.get("pins"):
        answers |= {"pins": {}, "lamp": True}
    if keypad == "reader":
        answers["keypad"] = None
    elif keypad != (old.get("keypad") or {}).get("kind"):
        answers["keypad"] = {"kind": keypad} | (
            {"device": _one_of(KEYBOARDS, "*-event-kbd", "keypad")} if keypad == "usb" else {}
        )
    answers["display"] = (
        None if display == "none" else (old.get("display") or {}) | {"kind": display}
    )
    return answers


def _door(given: Answers, old: dict[str, Any]) -> dict[str, object]:
    was = old.get("lock") or old.get("panel") or {}
    if given.lock is None and sys.stdin.isatty():
        say(LOCKS)
    before = was.get("kind", "none") if old else None
    kind = choice(
        "--lock", given.lock, "The lock", (*LOCK_KINDS, "wiegand", "osdp", "none"), before
    )
    if kind not in LOCK_KINDS:
        panel = was if kind == was.get("kind") else {"kind": kind}
        if kind == "osdp" and "device" not in panel:
            panel["device"] = _one_of(ADAPTERS, "*", "RS-485 adapter")
        return {"lock": None, "panel": None if kind == "none" else panel}
    was = old.get("lock") or {}
    question = "The level at its input that switches the relay on"
    relay_on = choice("--relay-on", given.relay_on, question, ("high", "low"), was.get("relay_on"))
    pin = was["pin"] if relay_on == was.get("relay_on") else RELAY_PINS[relay_on]
    return {"lock": {"kind": kind, "relay_on": relay_on, "pin": pin}, "panel": None}


def _switches(given: Answers, old: dict[str, Any], has_lock: bool) -> dict[str, int]:
    """Those that are only ever set in the file stay as they are."""
    offered = [each for each in SWITCH_PINS if has_lock or each == "tamper"]
    was = old.get("switches", {})
    usual = ",".join(each for each in offered if each in was) or "none"
    question = f"The switches that are wired (any of {', '.join(offered)}; or none)"

    def read(text: str) -> set[str]:
        names = {*re.findall(r"\w+", text.lower())} - {"none"}
        if unknown := names - {*offered}:
            raise HandgateError(
                f"the switches here are {', '.join(offered)}, not {min(unknown)!r};"
                " lockdown and aux_input are set in wiring.toml"
            )
        return names

    names = answer(given.switches, question, usual, read)
    kept = {name: pin for name, pin in was.items() if name not in SWITCH_PINS}
    return kept | {each: was.get(each, SWITCH_PINS[each]) for each in offered if each in names}


def _reader(given: Answers, old: dict[str, Any]) -> dict[str, object] | None:
    was, kinds = old.get("reader"), {"cards": None, "4-bit": 4, "8-bit": 8}
    usual = next((x for x, bits in kinds.items() if was and was["key_bits"] == bits), "none")
    question = "A Wiegand reader, of cards alone or with keys"
    kind = choice("--reader", given.reader, question, ("none", *kinds), usual)
    return None if kind == "none" else (was or {}) | {"key_bits": kinds[kind]}


def _camera(kind: str, old: dict[str, Any]) -> object:
    kind = choice("--camera", kind, "", ("pi", "usb"), None)
    if kind == old.get("camera", {}).get("kind"):
        return old["camera"]
    if kind == "pi":
        return {"kind": kind}
    # Its number changes when it is plugged in again, and its name does not.
    return {"kind": kind, "size": USB_SIZE, "device": _one_of(CAMERAS, "*-index0", "camera")}


def _one_of(folder: Path, pattern: str, thing: str) -> str:
    """Never a guess: a keypad is taken from the login prompt, and may be the installer's own."""
    found = {str(n): path for n, path in enumerate(sorted(folder.glob(pattern)), 1)}
    if not found:
        raise HandgateError(f"no USB {thing} is attached: plug it in first")
    if len(found) == 1:
        return str(found["1"])
    if not sys.stdin.isatty():
        raise HandgateError(f"several devices could be the {thing}: run this at a terminal")
    for number, path in found.items():
        say(f"{number}  {path.name}")
    return str(found[choice("", None, f"Which is the {thing}", [*found], None)])
