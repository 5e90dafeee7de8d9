"""handgate simulate"""

import json
import shlex
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count, cycle
from pathlib import Path
from queue import SimpleQueue
from zoneinfo import ZoneInfo

from appliance.access.alarms import Switch
from appliance.access.person import MAX_ID_LENGTH, check_pin
from appliance.access.wiegand import FACILITY_BITS, KEYS, Card, card_name, encode
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.files.photos import read_frame
from appliance.geometry.rig import Rig
from appliance.hardware.vision_launch import Launch
from appliance.simulator.bench import BETWEEN_PLACEMENTS, ENROLLED, Bench, Staff, simulated
from appliance.simulator.panel import SimulatedPanel
from appliance.simulator.stage import RenderedHand, Subject
from appliance.store.home import open_home
from appliance.terminal.messages import BELL, PUNCH_KEYS
from appliance.terminal.outputs import AUXILIARIES, Output
from appliance.terminal.prompts import Prompt

USAGE = """\
Type any of these, and end with Ctrl-D:
  enrol ID HAND...    visit ID HAND...    identify HAND...    staff ID HAND PIN
  keys 42#    button    card FACILITY:NUMBER    hand HAND    wait SECONDS    clock 2030-01-07T09:00
  exit    door open|shut    case open|shut    lockdown on|off    aux on|off
A HAND is the number of a rendered person, a photograph, or a folder of photographs."""
SWITCHES = {
    "door": Switch.CONTACT,
    "case": Switch.TAMPER,
    "lockdown": Switch.LOCKDOWN,
    "aux": Switch.AUX,
}
POSITIONS = {"open": True, "on": True, "shut": False, "off": False}
MOST_SECONDS = 3600
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp"}

_poses = count()


def run(folder: Path, launched: Launch) -> None:
    lines: SimpleQueue[str | None] = SimpleQueue()
    failures = 0
    panel = SimulatedPanel(narrate=say)
    with open_home(folder) as home, simulated(home, panel, launched=launched) as bench:
        say(USAGE)
        # The door loop keeps turning while the user types.
        threading.Thread(target=_read_lines, args=(lines,), daemon=True).start()
        while True:
            bench.daemon.step()
            if lines.empty():
                continue
            if (line := lines.get()) is None:
                break
            try:
                _obey(
                    bench, shlex.split(line, comments=not line.lstrip().lower().startswith("keys"))
                )
            except (HandgateError, ValueError) as error:
                say(f"handgate: {error}")
                failures += 1
    if failures:
        raise HandgateError(f"{failures} of the lines could not be carried out")


def _read_lines(lines: SimpleQueue[str | None]) -> None:
    try:
        for line in sys.stdin:
            lines.put(line)
    finally:
        lines.put(None)


def _obey(bench: Bench, words: list[str]) -> None:
    if not words:
        return
    match words[0].lower(), words[1:]:
        case "identify", [_, *_] as hands:
            if not bench.home.settings.takes_a_hand_alone:
                raise HandgateError("set identify = true under [visit] in config.toml first")
            _visit(bench, "", hands)
        case "visit", [typed_id, *hands] if hands:
            _visit(bench, _digits(typed_id), hands)
        case "enrol" | "enroll", [typed_id, *hands] if hands:
            _enrol(bench, _digits(typed_id), hands)
        case "staff", [typed_id, hand, pin]:
            check_pin(pin)
            bench.staff = Staff(_digits(typed_id), _posed(_all_subjects(bench, [hand])[0]), pin)
        case command, arguments:
            _work(bench, command, arguments)
            bench.daemon.step()
            headline, detail = bench.panel.screen
            on = [x for x in (Output.RELAY, *AUXILIARIES) if bench.panel.levels[x]]
            print(json.dumps({"display": headline, "detail": detail, "on": on}), flush=True)


def _work(bench: Bench, command: str, arguments: list[str]) -> None:
    """One thing that a person does."""
    match command, arguments:
        case "keys", [_, *_] if not set("".join(arguments)) - {*KEYS, BELL, *PUNCH_KEYS}:
            bench.panel.press("".join(arguments))
        case "button", []:
            bench.panel.press_enrol()
        case "card", [text]:
            bench.panel.show_card(_card(text))
        case "hand", [hand]:
            if bench.prompt is not Prompt.PLACE:
                raise HandgateError("the terminal is not asking for a hand")
            bench.present(_posed(_all_subjects(bench, [hand])[0]))
            bench.run_until(lambda: bench.prompt not in BETWEEN_PLACEMENTS)
        case "wait", [seconds] if 0 <= float(seconds) <= MOST_SECONDS:
            end = time.monotonic() + float(seconds)
            while time.monotonic() < end:
                bench.daemon.step()
        case "clock", [_, *_]:
            moment = datetime.fromisoformat(" ".join(arguments))
            zone = moment.tzinfo or ZoneInfo(bench.home.settings.timezone)
            bench.clock.set(moment.replace(tzinfo=zone))
        case "exit" | "door", _ if bench.home.settings.panel:
            raise HandgateError("the panel has this door's exit button and contact")
        case "exit", []:
            bench.panel.switch(Switch.EXIT, True)
            bench.panel.switch(Switch.EXIT, False)
        case name, [position] if name in SWITCHES and position.lower() in POSITIONS:
            bench.panel.switch(SWITCHES[name], POSITIONS[position.lower()])
        case _:
            raise HandgateError(USAGE)


def _visit(bench: Bench, typed_id: str, hands: list[str]) -> None:
    for subject in _all_subjects(bench, hands):
        answer = bench.visit(typed_id, _posed(subject))
        print(json.dumps({"id": typed_id or None, **vars(answer)}), flush=True)


def _enrol(bench: Bench, typed_id: str, hands: list[str]) -> None:
    staff = bench.staff
    answer = bench.enrol(typed_id, map(_posed, cycle(_all_subjects(bench, hands))))
    line: dict[str, object] = {"id": answer.detail, "enrolled": True}
    if answer.prompt not in ENROLLED:
        line = {"id": typed_id, "enrolled": False, "detail": answer.detail}
    elif answer.prompt is Prompt.ENROLLED_ALIKE:
        line["warning"] = answer.prompt.value
    if bench.staff and bench.staff is not staff:
        line["administrator_pin"] = bench.staff.pin
    print(json.dumps(line), flush=True)


def _digits(typed_id: str) -> str:
    if not (typed_id.isascii() and typed_id.isdigit() and len(typed_id) <= MAX_ID_LENGTH):
        raise HandgateError(f"an ID is 1 to {MAX_ID_LENGTH} digits, not {typed_id!r}")
    return typed_id


def _card(text: str) -> Card:
    """In the shortest format that holds it."""
    facility, _, number = card_name(text).rpartition(":")
    for length, room in FACILITY_BITS.items():
        if int(facility or 0) < 1 << room:
            with suppress(HandgateError):
                return encode(number, length, int(facility) if facility else None)
    raise HandgateError(f"no format holds the card {text}")


def _all_subjects(bench: Bench, hands: list[str]) -> list[Subject]:
    return [subject for hand in hands for subject in _subjects(hand, bench.home.rig)]


def _subjects(hand: str, rig: Rig) -> Iterator[Subject]:
    if hand.isdecimal():
        if rig.camera is None:
            raise HandgateError("a rendered hand needs a rig with a [camera]; give a photograph")
        yield RenderedHand(person=int(hand))
        return
    photos = [Path(hand).expanduser()]
    if photos[0].is_dir():
        photos = sorted(
            each for each in photos[0].glob("[!.]*") if each.suffix.lower() in PHOTO_SUFFIXES
        )
        if not photos:
            raise HandgateError(f"{hand} holds no photographs")
    for photo in photos:
        read_frame(rig, photo)
        yield photo


def _posed(subject: Subject) -> Subject:
    return (
        subject
        if isinstance(subject, Path)
        else subject.model_copy(update={"placement": next(_poses)})
    )
