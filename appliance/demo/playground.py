"""Works a simulated terminal for someone at a browser. Only `turn` touches it."""

import time
from collections.abc import Callable
from itertools import count
from queue import SimpleQueue

from appliance.calibration.procedure import Step
from appliance.simulator.bench import Bench
from appliance.simulator.builds import Build
from appliance.simulator.installer import SimulatedInstaller
from appliance.simulator.stage import RenderedHand
from appliance.terminal.prompts import Prompt

HOVER_SECONDS = 8.0  # for which a hand waits to be asked for


class Playground:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.is_placed = bench, False
        self._wishes: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._hand: RenderedHand | None = None
        self._offered_at, self._placements = 0.0, count(100)
        self._arranged: str | None = None

    @property
    def is_hovering(self) -> bool:
        return bool(self._hand) and time.monotonic() < self._offered_at + HOVER_SECONDS

    def do(self, wish: Callable[[], object]) -> None:
        """From any thread."""
        self._wishes.put(wish)

    def offer(self, hand: RenderedHand) -> None:
        """It comes down when it is asked for, and lifts when it has been answered."""
        self._hand = hand.model_copy(update={"placement": next(self._placements)})
        self._offered_at = time.monotonic()

    def turn(self) -> None:
        while not self._wishes.empty():
            self._wishes.get()()
        self.bench.daemon.step()
        is_asking = self.bench.prompt is Prompt.PLACE
        if self.is_placed and not is_asking:
            self.bench.stage.lift()
            self.is_placed = False
        elif self._hand and self.is_hovering and is_asking and not self.is_placed:
            self.bench.stage.place(self._hand)
            self._hand, self.is_placed = None, True
        self._hold_the_target()

    def _hold_the_target(self) -> None:
        """As a calibration asks."""
        calibrator = self.bench.daemon.counter.calibrator
        is_asked = calibrator and calibrator.has_the_camera and calibrator.state.step
        instruction = calibrator.state.instruction if calibrator and is_asked else None
        if instruction != self._arranged:
            self._arranged = instruction
            self.bench.stage.change(build=Build())
            SimulatedInstaller(self.bench.stage).arrange(
                Step(instruction) if instruction else Step.EMPTY
            )
