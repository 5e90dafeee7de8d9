"""The real daemon on simulated hardware, and a person who works its keys and board."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from appliance.access.settings import DoorSettings, Settings, VisitSettings
from appliance.daemon.loop import Daemon, running
from appliance.errors import HandgateError
from appliance.geometry.rig import Rig
from appliance.hardware.interfaces import Camera, Hardware
from appliance.hardware.vision_launch import Launch
from appliance.hardware.vision_worker import START_SECONDS
from appliance.simulator.clock import SettableClock
from appliance.simulator.conditions import Conditions
from appliance.simulator.panel import SimulatedPanel
from appliance.simulator.stage import StageFile, Subject, open_simulated_camera
from appliance.store.home import Home, create_home, open_home
from appliance.terminal.messages import CANCEL, ENTER, YES, Show
from appliance.terminal.outputs import Output
from appliance.terminal.prompts import Prompt
from appliance.terminal.punching import PUNCHED

PATIENCE_SECONDS = START_SECONDS + 20  # longer than any of the terminal's own waits
DECISIONS = dict.fromkeys((Prompt.ACCEPTED, Prompt.SENT, *PUNCHED.values()), "accept")
DECISIONS |= dict.fromkeys((Prompt.REJECTED, Prompt.REFUSED, Prompt.LOCKED_OUT), "reject")
ENROLLED = (Prompt.ENROLLED, Prompt.ENROLLED_ALIKE)
BETWEEN_PLACEMENTS = (Prompt.LIFT, Prompt.PLACE_AGAIN, Prompt.CHECKING)


@dataclass(frozen=True)
class Answer:
    decision: str  # accept, reject or retry
    detail: str
    unlocked: bool  # as read from the relay's pin


class Staff(NamedTuple):
    id: str
    hand: Subject
    pin: str


@dataclass
class Bench:
    home: Home
    daemon: Daemon
    panel: SimulatedPanel
    stage: StageFile
    clock: SettableClock
    staff: Staff | None = None  # who authorises enrolments

    @property
    def prompt(self) -> Prompt:
        return Prompt(self.panel.screen[0])

    def run_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        self.daemon.step()
        while not condition():
            if time.monotonic() > deadline:
                raise HandgateError(f"the terminal is stuck at: {self.prompt.value}")
            self.daemon.step()

    def await_camera(self) -> None:
        self.run_until(lambda: self.daemon.vision.ready or self.prompt is Prompt.FAULT)
        self._check_working()

    def enrol(self, typed_id: str, subjects: Iterable[Subject], pin: str = "") -> Show:
        """By the inside button, with each subject in turn as it is asked for.

        The first on a new unit becomes its administrator, and authorises the rest.
        """
        first = next(subjects := iter(subjects))
        pin = pin or f"{secrets.randbelow(10**6):06}"
        is_founding = self.home.invitation.stands(self.clock.stamp())
        self.panel.press_enrol()
        self.daemon.step()
        if not is_founding:
            self._sign_in()
        for prompt, keys in (
            (Prompt.MENU, f"1{ENTER}"),
            (Prompt.WHOSE_ID, self._entered(typed_id)),
            (Prompt.CONFIRM, YES),
            (Prompt.CONSENT, ENTER if self.home.settings.household else YES),
            (Prompt.NEW_PIN, pin + ENTER),
            (Prompt.PIN_AGAIN, pin + ENTER),
        ):
            if self.prompt is prompt:
                self.type(keys)
        for subject in chain([first], subjects):
            if self.prompt is not Prompt.PLACE:
                break
            self.present(subject)
            self.run_until(lambda: self.prompt not in BETWEEN_PLACEMENTS)
        answer = Show(self.prompt, self.panel.screen[1])
        if is_founding and answer.prompt in ENROLLED:
            self.staff = Staff(answer.detail, first, pin)
        self._walk_away()
        return answer

    def visit(self, typed_id: str, subject: Subject, pin: str = "") -> Answer:
        """One placement under this ID, if any. It returns once the door has locked again."""
        pulses = self.panel.pulses[Output.RELAY]
        if not typed_id:
            self.run_until(lambda: self.daemon.knows_everyone)
        self.type(self._entered(typed_id))
        if self.prompt is Prompt.PLACE:
            self.present(subject)
        if self.prompt is Prompt.PIN and pin:
            self.type(pin + ENTER)
        decision = DECISIONS.get(self.prompt, "retry")
        is_asking = self.prompt in (Prompt.PIN, Prompt.IN_OR_OUT)
        detail = self.prompt.value if is_asking else self.panel.screen[1]
        unlocked = self.panel.pulses[Output.RELAY] > pulses or self.panel.levels[Output.RELAY]
        self._walk_away()
        return Answer(decision, detail, unlocked)

    def type(self, keys: str) -> None:
        self.panel.press(keys)
        self.daemon.step()

    def present(self, subject: Subject) -> None:
        name = subject if isinstance(subject, Path) else f"rendered person {subject.person}"
        self.panel.narrate(f"board    {name}")
        self.stage.place(subject)
        self.run_until(lambda: self.prompt is not Prompt.PLACE)
        self.stage.lift()
        self._check_working()

    def _entered(self, typed_id: str) -> str:
        return typed_id if len(typed_id) == self.home.settings.visit.id_digits else typed_id + ENTER

    def _sign_in(self) -> None:
        if self.staff and self.prompt is Prompt.STAFF_ID:
            self.type(self._entered(self.staff.id))
        if self.staff and self.prompt is Prompt.PLACE:
            self.present(self.staff.hand)
            self.run_until(lambda: self.prompt is not Prompt.LIFT)
        if self.staff and self.prompt is Prompt.PIN:
            self.type(self.staff.pin + ENTER)
        if self.prompt not in (Prompt.MENU, Prompt.CONSENT):
            cause = self.prompt.value.lower() if self.staff else "name one with `staff ID HAND PIN`"
            self._walk_away()
            raise HandgateError(f"an enrolment needs an administrator or enroller: {cause}")

    def _walk_away(self) -> None:
        self._check_working()
        door = self.daemon.keeper.entrance.door
        self.run_until(lambda: not self.panel.levels[Output.RELAY] or door.stands_unlocked)
        while not (self.daemon.keeper.is_at_rest or self.prompt in DECISIONS):
            self.type(CANCEL)

    def _check_working(self) -> None:
        if self.prompt is Prompt.FAULT:
            raise HandgateError("the terminal is out of order")


@contextmanager
def simulated(
    home: Home,
    panel: SimulatedPanel | None = None,
    conditions: Conditions | None = None,
    launched: Launch | None = None,
) -> Iterator[Bench]:
    camera = partial(open_simulated_camera, conditions=conditions or Conditions())
    with with_camera(home, camera, panel, launched) as bench:
        yield bench


@contextmanager
def with_camera(
    home: Home,
    open_camera: Callable[[StageFile, Rig], Camera],
    panel: SimulatedPanel | None = None,
    launched: Launch | None = None,
) -> Iterator[Bench]:
    panel = panel or SimulatedPanel()
    with TemporaryDirectory(prefix="handgate-stage-") as scratch:
        stage = StageFile(Path(scratch, "stage.json"))
        clock = SettableClock(home.journal.last_trusted_time())
        uplink = panel if home.settings.panel else None
        camera = partial(open_camera, stage)
        hardware = Hardware(camera, stage, panel, panel, panel, clock, uplink=uplink)
        with running(home, hardware, launched) as daemon:
            bench = Bench(home, daemon, panel, stage, clock)
            bench.await_camera()
            yield bench


@contextmanager
def scratch_home(rig: Rig, unlock_seconds: float = 0.1) -> Iterator[Home]:
    settings = Settings(
        timezone="UTC",
        door=DoorSettings(unlock_seconds=unlock_seconds),
        visit=VisitSettings(hand_seconds=8),
    )
    with TemporaryDirectory(prefix="handgate-home-") as scratch:
        create_home(Path(scratch), settings, rig)
        with open_home(Path(scratch)) as home:
            yield home
