"""handgate demo"""

import os
import webbrowser
from contextlib import suppress
from itertools import count
from threading import Thread

from rich.console import Console

from appliance.access.console_code import new_code
from appliance.cli.acting import act_now
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.hardware.vision_launch import Launch
from appliance.simulator.bench import Bench, scratch_home, simulated
from appliance.simulator.panel import SimulatedPanel
from appliance.simulator.reference import reference_rig
from appliance.simulator.stage import RenderedHand
from appliance.terminal.outputs import Output
from appliance.terminal.prompts import Prompt

ID = "0042"
OWNER, STRANGER = 1, 2
VISITS = (
    ("The same hand returns", RenderedHand(person=OWNER, placement=100), "accept"),
    ("Someone else tries that ID", RenderedHand(person=STRANGER), "reject"),
    ("A finger is folded away", RenderedHand(person=OWNER, curled=(3,)), "retry"),
)


def play(port: int, is_empty: bool, launched: Launch) -> None:
    from appliance.cli.setup import system_zone
    from appliance.demo.playing import playing

    say("Starting a simulated terminal and its console.")
    with playing(system_zone(), port, not is_empty, launched) as demo, suppress(KeyboardInterrupt):
        home, link = demo.playground.bench.home, demo.address
        if is_empty:
            home.console_codes.issue(code := new_code(), act_now())
            say(f"Its folder is {home.folder}", f"The code for the first account is {code}")
        else:
            link += f"/simulator/enter?key={demo.password}"
            say(
                f"Its folder is {home.folder}",
                f"The account is demo. Its password, and that of backups, is {demo.password}",
            )
        say("Open this, and press Ctrl-C here to end. Nothing is kept.")
        print(link, flush=True)
        if os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:  # or a text browser would take over
            Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        while True:
            demo.playground.turn()


def run_script(launched: Launch) -> None:
    console = Console(stderr=True, highlight=False, markup=False)
    panel = SimulatedPanel(narrate=lambda line: console.print(f"  {line}"))
    console.print("Starting a simulated terminal. The first start compiles, and takes longer.")
    with (
        scratch_home(reference_rig(), 0.2) as home,
        simulated(home, panel, launched=launched) as bench,
    ):
        console.rule(f"Enrol the first administrator as ID {ID}")
        placements = (RenderedHand(person=OWNER, placement=number) for number in count())
        if bench.enrol(ID, placements).prompt is not Prompt.ENROLLED or panel.pulses[Output.RELAY]:
            raise HandgateError("the demo's enrolment did not go as it should")
        for title, hand, expected in VISITS:
            console.rule(title)
            _visit(bench, hand, expected)
        console.rule("The journal")
        for entry in home.journal.entries():
            details = ", ".join(f"{name} {value}" for name, value in entry.record.details.items())
            console.print(f"  {entry.sequence}  {entry.record.outcome:<12} {details}".rstrip())
    print("The relay pulsed once, for the enrolled hand only.")


def _visit(bench: Bench, hand: RenderedHand, expected: str) -> None:
    answer = bench.visit(ID, hand)
    if answer.decision != expected or answer.unlocked != (expected == "accept"):
        raise HandgateError(f"the demo expected {expected}, but got {answer}")
