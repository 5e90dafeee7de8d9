"""Simulated pins, keypad, card reader, switches and display, and an access panel beyond them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from appliance.access.alarms import Switch
from appliance.access.wiegand import Card
from appliance.errors import HandgateError
from appliance.terminal.messages import EnrolButton, Input, Key, Sensed
from appliance.terminal.outputs import AUXILIARIES, Output


@dataclass
class SimulatedPanel:
    """Like a Pi's pins, it keeps its levels when the program that drove them has gone."""

    narrate: Callable[[str], None] = lambda _: None
    levels: dict[Output, bool] = field(default_factory=lambda: dict.fromkeys(Output, False))
    pulses: dict[Output, int] = field(default_factory=lambda: dict.fromkeys(Output, 0))
    on_at: dict[Output, float] = field(default_factory=dict)  # monotonic, when each last was
    screen: tuple[str, str] = ("", "")
    sent: list[str] = field(default_factory=list)  # to the access panel
    fault: str | None = None  # of the link to it
    _inputs: list[Input] = field(default_factory=list)

    def press(self, keys: str) -> None:
        self.narrate(f"keypad   {keys}")
        self._inputs += map(Key, keys)

    def press_enrol(self) -> None:
        self.narrate("button   inside the case")
        self._inputs.append(EnrolButton())

    def show_card(self, card: Card) -> None:
        self.narrate(f"card     {card.names[0]}")
        self._inputs.append(card)

    def switch(self, switch: Switch, on: bool, is_as_found: bool = False) -> None:
        self.narrate(f"switch   {switch} {'on' if on else 'off'}")
        self._inputs.append(Sensed(switch, on, is_as_found))

    def take(self) -> list[Input]:
        inputs, self._inputs = self._inputs, []
        return inputs

    def write(self, output: Output, on: bool) -> None:
        if on == self.levels[output]:
            return
        self.levels[output] = on
        if on:
            self.on_at[output] = time.monotonic()
            self.pulses[output] += 1
        if output is Output.RELAY:
            self.narrate(
                "relay    ON: the door is unlocked" if on else "relay    off: the door is locked"
            )
        elif output in AUXILIARIES:
            self.narrate(f"{output}    {'ON' if on else 'off'}")

    def show(self, headline: str, detail: str) -> None:
        if (headline, detail) != self.screen:
            self.screen = (headline, detail)
            self.narrate(f"display  {headline}: {detail}" if detail else f"display  {headline}")

    def send(self, bits: str) -> None:
        if self.fault:
            raise HandgateError(self.fault)
        self.sent.append(bits)
        self.narrate(f"panel    card {Card(bits).names[0]}")

    def report_tamper(self, tampered: bool) -> None:
        self.narrate(f"panel    tamper {'on' if tampered else 'off'}")
