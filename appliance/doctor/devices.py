"""The checks of pins, keypad, display, camera, lamp and board.

A running terminal holds its devices, so it is asked. Otherwise each is opened in turn.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from appliance.access.alarms import Switch
from appliance.calibration.studio import Studio
from appliance.daemon import control
from appliance.doctor.findings import Caution, Finding, ailing, checked
from appliance.errors import HandgateError
from appliance.geometry.ailments import Ailment
from appliance.geometry.rig import Rig
from appliance.hardware import wiring as wired
from appliance.hardware.assembly import claimed_pins, open_camera
from appliance.hardware.drivers.oled import OledDisplay
from appliance.hardware.drivers.osdp_uplink import read_key
from appliance.hardware.drivers.pwm_lamp import PwmLamp
from appliance.hardware.drivers.switches import Switches, is_on
from appliance.hardware.drivers.usb_keypad import UsbKeys
from appliance.hardware.drivers.wiegand_uplink import WiegandUplink
from appliance.hardware.wiring import Wiring
from appliance.store.home import PANEL_KEY, InUseError, exclusively
from appliance.terminal.light import LightControl
from appliance.terminal.messages import Key
from appliance.vision.inspection import inspect_board

SELF_CHECK_SECONDS = 30.0
CONCERNS = {
    "pins": (Ailment.STUCK_KEY, Ailment.CHATTER),
    "keypad": (Ailment.NO_KEYPAD,),
    "display": (Ailment.NO_DISPLAY,),
    "reader": (Ailment.READER_NOISE,),
    "panel": (Ailment.NO_PANEL,),
    "light": (Ailment.BLACK_PICTURE, Ailment.LAMP_WEAK, Ailment.GLARE),
    "board": (Ailment.CAMERA_MOVED, Ailment.CAMERA_CREPT, Ailment.BOARD_DIRTY),
    "journal": (Ailment.DAMAGED_DATABASE, Ailment.UNWRITABLE),
}


def findings(folder: Path, wiring: Wiring, rig: Rig) -> Iterator[Finding]:
    try:
        with exclusively(folder):
            yield checked("pins", lambda: _pins(wiring))
            yield checked("keypad", lambda: _keypad(wiring))
            yield checked("display", lambda: _display(wiring))
            if wiring.panel:
                yield checked("panel", lambda: _panel(folder, wiring))
            yield from _optics(wiring, rig)
    except InUseError:
        yield from _as_the_terminal_says(folder, wiring, rig)


def _as_the_terminal_says(folder: Path, wiring: Wiring, rig: Rig) -> Iterator[Finding]:
    try:
        first = now = control.ask(folder, control.Request(asks="self-check"))
        deadline, looks = (
            time.monotonic() + SELF_CHECK_SECONDS,
            rig.empty_board and not now.rig_fault,
        )
        while now.verdicts == first.verdicts and not now.camera_fault:
            if time.monotonic() > deadline or (now.camera_is_ready and not looks):
                break
            time.sleep(0.25)
            now = control.ask(folder)
    except control.NotRunningError:
        yield Finding("terminal", "failed", "it is out of order, and starts once its store opens")
        return
    except HandgateError as error:
        yield Finding("terminal", "failed", f"{error}: `sudo systemctl restart handgate`")
        return
    if now.camera_fault:
        yield Finding("camera", "failed", str(ailing(Ailment.NO_CAMERA, now.camera_fault)))
    elif now.camera_is_ready:
        yield Finding("camera", "ok", "in use by the running terminal")
    else:
        yield Finding("camera", "warning", "the terminal is still starting it: try again")
    for name, concerns in CONCERNS.items():
        if name in ("reader", "panel") and not getattr(wiring, name):
            continue
        if found := [each for each in concerns if each in now.ailments]:
            cause = now.panel_fault if name == "panel" else None
            yield Finding(name, "failed", str(ailing(found[0], cause)))
        elif name in ("light", "board") and now.verdicts == first.verdicts:
            yield Finding(name, "skipped", "the running terminal did not look just now")
        else:
            yield Finding(name, "ok", "the running terminal finds nothing wrong")


def _pins(wiring: Wiring) -> str:
    with claimed_pins(wiring) as pins:
        if not (pins.lines and wiring.pins):
            return "none"
        closed = Switches(pins.lines, wiring).closed()
    if held := [each for each in closed if not isinstance(each, Switch)]:
        names = (f"key {each.key}" if isinstance(each, Key) else "enrol button" for each in held)
        raise HandgateError(f"held down, or shorted to ground: {', '.join(sorted(names))}")
    if on := [each for each in wiring.switches if is_on(each, closed)]:
        raise Caution(f"pressed, open or miswired: {', '.join(on)}")
    return f"claimed through {wiring.pins.driver}; every output is off"


def _keypad(wiring: Wiring) -> str:
    if isinstance(wiring.keypad, wired.UsbKeypad):
        try:
            UsbKeys(wiring.keypad.device).open().close()
        except OSError as error:
            raise ailing(Ailment.NO_KEYPAD, error) from error
        return "it answers"
    return (
        f"{wiring.keypad.kind if wiring.keypad else 'reader'}: only pressing its keys can test it"
    )


def _display(wiring: Wiring) -> str:
    if isinstance(wiring.display, wired.Oled):
        try:
            with OledDisplay(wiring.display).opened():
                return "it answers"
        except OSError as error:
            raise ailing(Ailment.NO_DISPLAY, error) from error
    return wiring.display.kind if wiring.display else "none"


def _panel(folder: Path, wiring: Wiring) -> str:
    if not isinstance(panel := wiring.panel, wired.OsdpPanel):
        WiegandUplink().close()
        return "Wiegand: only a visit can test it"
    if not os.access(panel.device, os.R_OK | os.W_OK):
        raise ailing(Ailment.NO_PANEL, f"{panel.device} is missing, or not open to this user")
    if not panel.secure:
        raise Caution("with secure = false, whoever reaches the wires can open the door")
    if read_key(folder / PANEL_KEY) is None:
        raise Caution("waiting for the panel to set a key")
    return "OSDP: start the terminal to test the link"


def _optics(wiring: Wiring, rig: Rig) -> Iterator[Finding]:
    with ExitStack() as stack:
        lamp, lamp_fault = None, None
        try:
            if wiring.lamp:
                lamp = PwmLamp()
                stack.callback(lamp.set_level, 0)
        except HandgateError as error:
            lamp_fault = Finding("light", "failed", str(error))
        try:
            camera = open_camera(wiring.camera, rig.exposure, rig.shrink)
            studio = Studio(stack.enter_context(closing(camera)), lamp, rig.lamp_level)
            rows, columns = shape = studio.picture().shape
            if rig.exposure:
                rig.check_frame(shape)
        except HandgateError as error:
            yield Finding("camera", "failed", str(error))
            yield lamp_fault or Finding("light", "skipped", "it needs the camera")
            yield Finding("board", "skipped", "it needs the camera")
            return
        yield Finding("camera", "ok", f"{columns} x {rows} pixels")
        yield (light := lamp_fault or checked("light", lambda: _light(studio, rig)))
        if light.result == "ok" and rig.empty_board:
            yield checked("board", lambda: _board(studio, rig))
        else:
            yield Finding("board", "skipped", "it needs a good light, and calibration's dots")


def _light(studio: Studio, rig: Rig) -> str:
    control = LightControl(studio.lamp, rig.board_level if rig.exposure else None)
    for frame in range(12):
        grey = studio.board_grey(rig) if rig.exposure else 0
        if not control.adjust(grey, frame, frame):
            break
        studio.lamp = control.level
    if ailment := control.ailment(grey):
        raise ailing(ailment)
    response = studio.check_light()
    if not studio.has_lamp:
        return "no lamp; the room's light is steady"
    return f"at {studio.lamp:.0%}, the lamp gives {response.lamp_share:.0%} of the board's light"


def _board(studio: Studio, rig: Rig) -> str:
    if ailment := inspect_board(rig, studio.picture()):
        raise ailing(ailment)
    return "clean, and where it was at calibration"
