"""The level of each LED and the buzzer, at any moment."""

from enum import StrEnum
from typing import NamedTuple

from appliance.terminal.prompts import Prompt


class Output(StrEnum):
    """Each is safe when off. For the relay, on means unlocked."""

    RELAY = "relay"
    GREEN = "green"
    AMBER = "amber"
    RED = "red"
    BUZZER = "buzzer"
    AUX_1 = "aux_1"
    AUX_2 = "aux_2"
    AUX_3 = "aux_3"


LEDS = GREEN, AMBER, RED = Output.GREEN, Output.AMBER, Output.RED
AUXILIARIES = (Output.AUX_1, Output.AUX_2, Output.AUX_3)
BEAT_MS, BLINK_MS = 100, 250


class Signal(NamedTuple):
    leds: tuple[Output, ...] = ()
    sound: str = ""  # a character for each beat
    blinks: bool = False
    repeats: bool = False


_DONE, _FAILED = Signal((GREEN,), "#.###", blinks=True), Signal((RED,), "#.#.#")
SIGNALS = {
    Prompt.READY: Signal(),
    Prompt.PRESS: Signal(),
    Prompt.STANDS_UNLOCKED: Signal((GREEN,)),
    Prompt.SUSPENDED: Signal((RED,)),
    Prompt.NEEDS_CARE: Signal((RED,), blinks=True),
    Prompt.CLOSE_THE_DOOR: Signal((RED,), "##........", blinks=True, repeats=True),
    Prompt.TYPING: Signal((), "#"),
    Prompt.TOO_LONG: Signal((RED,), "#"),
    Prompt.USE_ID: Signal((RED,), "###"),
    Prompt.PIN: Signal((GREEN, AMBER), "#"),
    Prompt.PLACE: Signal((AMBER,)),
    Prompt.LIFT: Signal((AMBER,), "#", blinks=True),
    Prompt.PLACE_AGAIN: Signal((AMBER,), "#.#", blinks=True),
    Prompt.ACCEPTED: Signal((GREEN,), "###"),
    Prompt.SENT: Signal((GREEN,), "#"),
    Prompt.REJECTED: _FAILED,
    Prompt.REFUSED: Signal((RED,), "###.###"),
    Prompt.LOCKED_OUT: Signal((RED,), "#.#.#.###", blinks=True),
    Prompt.GAVE_UP: Signal((RED,), "#.#"),
    Prompt.WHICH_PUNCH: Signal((AMBER,), "#"),
    Prompt.IN_OR_OUT: Signal((AMBER,), "#.#.#"),
    Prompt.JOB: Signal((AMBER, RED), "#.#"),
    Prompt.PUNCHED_IN: Signal((GREEN,), "####"),
    Prompt.PUNCHED_OUT: Signal((GREEN,), "##.##"),
    Prompt.ON_BREAK: Signal((GREEN,), "#.#.#"),
    Prompt.TRANSFERRED: Signal((GREEN,), "###.#"),
    Prompt.STAFF_ID: Signal(LEDS, "#", blinks=True),
    Prompt.MENU: Signal(LEDS, "#"),
    Prompt.WHOSE_ID: Signal((GREEN,), "#", blinks=True),
    Prompt.QUESTION: Signal((AMBER, RED), "#"),
    Prompt.SHOW_CARD: Signal((AMBER, RED), "#", blinks=True),
    Prompt.CONFIRM: Signal((RED,), "#.#", blinks=True),
    Prompt.CONSENT: Signal((GREEN, RED), "#.#"),
    Prompt.ENROLMENT_CODE: Signal((GREEN, RED), "#"),
    Prompt.CONSOLE_CODE: Signal(LEDS, "#.#"),
    Prompt.MEASURED: Signal((AMBER,), "###"),
    Prompt.NEW_PIN: Signal((GREEN, AMBER), "#", blinks=True),
    Prompt.PIN_AGAIN: Signal((GREEN, RED), "#", blinks=True),
    Prompt.CHECKING: Signal((GREEN,), blinks=True),
    Prompt.ENROLLED: _DONE,
    Prompt.ENROLLED_ALIKE: Signal((RED,), "#.###.#.#", blinks=True),
    Prompt.NOT_ENROLLED: _FAILED,
    Prompt.DONE: _DONE,
    Prompt.NOT_DONE: _FAILED,
    Prompt.FAULT: Signal((RED,), "######", blinks=True),
}


class Signals:
    def __init__(self) -> None:
        self._signal, self._since = Signal(), 0.0

    def give(self, prompt: Prompt, now: float) -> None:
        self._signal, self._since = SIGNALS[prompt], now

    def is_still(self, now: float) -> bool:
        """Whether no level will change by itself."""
        _, sound, blinks, repeats = self._signal
        return not (blinks or repeats or self._elapsed_ms(now) < len(sound) * BEAT_MS)

    def levels(self, now: float) -> dict[Output, bool]:
        leds, sound, blinks, repeats = self._signal
        elapsed = self._elapsed_ms(now)
        beat = elapsed // BEAT_MS
        beat = beat % len(sound) if repeats else beat
        is_lit = not blinks or elapsed // BLINK_MS % 2 == 0
        levels = {led: is_lit and led in leds for led in LEDS}
        return levels | {Output.BUZZER: sound[beat : beat + 1] == "#"}

    def _elapsed_ms(self, now: float) -> int:
        return round(1000 * (now - self._since))
