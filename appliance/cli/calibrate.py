"""handgate calibrate"""

import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from appliance.calibration.procedure import Calibration, Step
from appliance.calibration.sheet import HEIGHTS_MM, SIZE_MM, THICKEST_MM, WIDTHS_MM, Sheet
from appliance.cli.acting import act_now, shell_user
from appliance.cli.common import say
from appliance.cli.questions import line, millimetres
from appliance.daemon.control import Request, ask
from appliance.daemon.service import check_fit_for_a_door, read_wiring
from appliance.daemon.views import CalibrationState
from appliance.errors import HandgateError
from appliance.hardware.assembly import open_camera, setting_of
from appliance.hardware.drivers.pwm_lamp import PwmLamp
from appliance.hardware.wiring import Wiring
from appliance.store.home import RIG, InUseError, exclusively, open_journal, read_rig, write_rig

SHRINK = 4
LOOK_SECONDS = 0.1


class AtTheShell:
    def arrange(self, step: Step) -> None:
        _await(step.value)

    def tell(self, news: str) -> None:
        say(news)


def run(
    folder: Path, size: tuple[float | None, float | None], thickness: float | None, mirror: bool
) -> None:
    wiring = read_wiring(folder)
    sheet = _sheet(size, thickness, mirror)
    try:
        with exclusively(folder):
            _directly(folder, wiring, sheet)
        start = "sudo systemctl start handgate" if wiring.pins else "handgate run"
        then = f"Next: `{start}`."
    except InUseError:
        _through_the_terminal(folder, sheet)
        then = "The running terminal uses it from now."
    say(f"\nWrote {folder / RIG}. Templates stay as they are.")
    check_fit_for_a_door(wiring, read_rig(folder))
    say(f"Take the target away. {then}")


def _directly(folder: Path, wiring: Wiring, sheet: Sheet) -> None:
    with ExitStack() as stack:
        # Not the whole home: a damaged rig file is one reason to be here.
        journal = stack.enter_context(open_journal(folder))
        camera = stack.enter_context(closing(open_camera(wiring.camera, None, SHRINK)))
        if lamp := PwmLamp() if wiring.lamp else None:
            stack.callback(lamp.set_level, 0)
        rig = Calibration.of(camera, lamp, AtTheShell(), sheet, setting_of(wiring)).run()
        write_rig(folder, rig, journal, act_now(journal))


def _through_the_terminal(folder: Path, sheet: Sheet) -> None:
    ask(folder, Request(asks="calibrate", by=shell_user(), sheet=sheet))
    try:
        told, state = 0, CalibrationState()
        while state.phase != "done":
            time.sleep(LOOK_SECONDS)
            state = _state(folder)
            say(*state.news[told:])
            told = len(state.news)
            if state.phase == "waiting":
                _await(state.instruction)
                ask(folder, Request(asks="proceed", number=state.turn))
        ask(folder, Request(asks="keep-rig", by=shell_user()))
    finally:
        with suppress(HandgateError):
            ask(folder, Request(asks="drop-rig"))


def _state(folder: Path) -> CalibrationState:
    view = ask(folder, Request(asks="view")).view
    if not (view and view.calibration):
        raise HandgateError("the calibration was cancelled, or left for too long")
    if view.calibration.phase == "failed":
        raise HandgateError(view.calibration.instruction)
    return view.calibration


def _await(instruction: str) -> None:
    line(f"\n{instruction}.\nTake your hands away, and press Enter.")


def _sheet(size: tuple[float | None, float | None], thickness: float | None, mirror: bool) -> Sheet:
    if None in (*size, thickness):
        say("Measure the printed chequer with a steel rule: an error here is in every hand.")
    sides = zip(("width", "height"), size, SIZE_MM, (WIDTHS_MM, HEIGHTS_MM), strict=True)
    width, height = (
        millimetres(f"--{name}", given, f"Its {name}, designed as {mm:g}", *bounds)
        for name, given, mm, bounds in sides
    )
    question = "Its thickness, with the backing"
    thickness = millimetres("--thickness", thickness, question, 0, THICKEST_MM)
    return Sheet(width_mm=width, height_mm=height, thickness_mm=thickness, mirror=mirror)
