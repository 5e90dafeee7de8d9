"""handgate simulate"""

import json
import shlex
import sys
import threading
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path
from queue import SimpleQueue

from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.files.photos import read_frame
from appliance.geometry.rig import Rig
from appliance.hardware.vision_launch import Launch
from appliance.simulator.bench import Bench, simulated
from appliance.simulator.panel import SimulatedPanel
from appliance.simulator.stage import RenderedHand, Subject
from appliance.store.home import open_home
from appliance.terminal.prompts import Prompt
from appliance.terminal.steps import MAX_ID_DIGITS

USAGE = """\
Type `enrol ID HAND...`, `visit ID HAND...` or `identify HAND...`, and end with Ctrl-D.
A HAND is the number of a rendered person, a photograph, or a folder of photographs."""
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
                _obey(bench, shlex.split(line, comments=True))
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
            command, typed_id = "visit", ""
            if not bench.home.settings.visit.identify:
                raise HandgateError("set identify = true under [visit] in config.toml first")
        case "enrol" | "enroll" | "visit" as command, [typed_id, *hands] if hands:
            if not (typed_id.isascii() and typed_id.isdigit() and len(typed_id) <= MAX_ID_DIGITS):
                raise HandgateError(f"an ID is 1 to {MAX_ID_DIGITS} digits, not {typed_id!r}")
        case _:
            raise HandgateError(USAGE)
    subjects = [subject for hand in hands for subject in _subjects(hand, bench.home.rig)]
    if command == "visit":
        for subject in subjects:
            answer = bench.visit(typed_id, _posed(subject))
            print(json.dumps({"id": typed_id or None, **vars(answer)}), flush=True)
    else:
        enrolled = bench.enrol(typed_id, map(_posed, cycle(subjects)))
        warning = {"warning": bench.prompt.value} if bench.prompt is Prompt.ENROLLED_ALIKE else {}
        print(json.dumps({"id": typed_id, "enrolled": enrolled, **warning}), flush=True)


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
