"""Opens the drivers that a unit's wiring names."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread

from appliance.geometry.ailments import Ailment
from appliance.geometry.rig import Exposure, Rig
from appliance.hardware import wiring as wired
from appliance.hardware.drivers import console
from appliance.hardware.drivers.pwm_lamp import PwmLamp
from appliance.hardware.drivers.switches import Switches
from appliance.hardware.drivers.usb_keypad import UsbKeys
from appliance.hardware.drivers.wiegand_uplink import WiegandUplink
from appliance.hardware.fresh_camera import FreshCamera
from appliance.hardware.inbox import Inbox
from appliance.hardware.interfaces import (
    Claim,
    Clock,
    Display,
    Hardware,
    Heard,
    Lines,
    RealCamera,
    Setting,
    Uplink,
)
from appliance.hardware.wiring import Wiring
from appliance.terminal.messages import PanelGranted
from appliance.terminal.outputs import Output

JOIN_SECONDS = 1.0


@dataclass(frozen=True)
class WiredPins:
    wiring: Wiring
    lines: Lines | None

    def write(self, output: Output, on: bool) -> None:
        if self.lines and (pin := self.wiring.outputs.get(output)):
            self.lines.write(pin, self.wiring.is_high(output, on))


class Absent:
    """For a lamp or a display that is not fitted."""

    def set_level(self, level: float) -> None:
        pass

    def show(self, headline: str, detail: str) -> None:
        pass


@contextmanager
def claimed_pins(wiring: Wiring, outputs_only: bool = False) -> Iterator[WiredPins]:
    """Each output is off from the instant that it is claimed, and again before it is let go."""
    if wiring.pins is None:
        yield WiredPins(wiring, None)
        return
    claim = Claim({pin: wiring.is_high(each, False) for each, pin in wiring.outputs.items()})
    if not outputs_only:
        rows, columns = wiring.matrix
        claim = Claim(claim.outputs, rows, (*wiring.inputs.values(), *columns))
    with closing(_lines(wiring.pins.driver, claim)) as lines:
        try:
            yield WiredPins(wiring, lines)
        finally:
            for pin, high in claim.outputs.items():
                lines.write(pin, high)


@contextmanager
def assembled(pins: WiredPins, clock: Clock, panel_key: Path) -> Iterator[Hardware]:
    wiring = pins.wiring
    with ExitStack() as stack:
        inbox = stack.enter_context(closing(Inbox()))
        start = partial(_start, stack, inbox)
        frames: Iterable[Heard] = ()
        faults: list[tuple[Ailment, Callable[[], object]]] = []
        if pins.lines:
            switches = Switches(pins.lines, wiring)
            start(partial(switches.watch, inbox.add))
            faults.append((Ailment.STUCK_KEY, lambda: switches.stuck))
            faults.append((Ailment.CHATTER, lambda: switches.chatter.pinned))
        if isinstance(wiring.keypad, wired.UsbKeypad):
            keys = UsbKeys(wiring.keypad.device)
            start(partial(keys.watch, inbox.add))
            faults.append((Ailment.NO_KEYPAD, lambda: keys.fault))
            faults.append((Ailment.STUCK_KEY, lambda: keys.is_stuck))
        elif isinstance(wiring.keypad, wired.Console):
            stack.enter_context(console.key_by_key())
            start(partial(console.watch, inbox.add))
        if wiring.reader:
            from appliance.hardware.drivers.wiegand_reader import WiegandReader

            reader = stack.enter_context(closing(WiegandReader(wiring.reader)))
            start(partial(reader.watch, inbox.add))
            faults.append((Ailment.READER_NOISE, lambda: reader.is_noisy))
            frames = reader.heard
        if uplink := _uplink(wiring, panel_key, stack, inbox):
            faults.append((Ailment.NO_PANEL, lambda: uplink.fault))
        display: Display = Absent()
        if isinstance(wiring.display, wired.Oled):
            from appliance.hardware.drivers.oled import OledDisplay

            display = oled = OledDisplay(wiring.display)
            start(oled.keep_drawn, oled.wake)
            faults.append((Ailment.NO_DISPLAY, lambda: oled.fault))
        elif wiring.display:
            display = console.ConsoleDisplay()
        yield Hardware(
            partial(_open_camera_for, wiring.camera),
            PwmLamp() if wiring.lamp else Absent(),
            pins,
            inbox,
            display,
            clock,
            descriptors=(inbox.descriptor,),
            ailments=lambda: {ailment for ailment, fault in faults if fault()},
            uplink=uplink,
            frames=lambda: [*frames],
            setting=setting_of(wiring),
        )


def open_camera(camera: wired.Camera, exposure: Exposure | None, shrink: int) -> RealCamera:
    if camera.kind == "usb":
        from appliance.hardware.drivers.usb_camera import UsbCamera

        return FreshCamera(UsbCamera(camera, exposure, shrink))
    from appliance.hardware.drivers.pi_camera import PiCamera

    return FreshCamera(PiCamera(camera, exposure, shrink))


def setting_of(wiring: Wiring) -> Setting:
    return Setting(wiring.mains_hz, bool(wiring.lamp), wiring.pins is not None)


def _open_camera_for(camera: wired.Camera, rig: Rig) -> RealCamera:
    return open_camera(camera, rig.exposure, rig.shrink)


def _uplink(wiring: Wiring, key: Path, stack: ExitStack, inbox: Inbox) -> Uplink | None:
    if isinstance(panel := wiring.panel, wired.OsdpPanel):
        from appliance.hardware.drivers.osdp_uplink import OsdpUplink

        osdp = OsdpUplink(panel.device, panel.baud, panel.address, key if panel.secure else None)
        _start(stack, inbox, partial(osdp.serve, lambda: inbox.add(PanelGranted())))
        return osdp
    if panel:
        wiegand = stack.enter_context(closing(WiegandUplink()))
        _start(stack, inbox, wiegand.serve)
        return wiegand
    return None


def _lines(driver: str, claim: Claim) -> Lines:
    if driver == "gpiod":
        from appliance.hardware.drivers.gpiod_lines import GpiodLines

        return GpiodLines(claim)
    from appliance.hardware.drivers.rpi_gpio_lines import RpiGpioLines

    return RpiGpioLines(claim)


def _start(
    stack: ExitStack,
    inbox: Inbox,
    work: Callable[[Event], None],
    wake: Callable[[], None] = lambda: None,
) -> None:
    """Runs a driver in a thread until the stack unwinds."""
    stop = Event()

    def guarded() -> None:
        try:
            work(stop)
        except Exception as error:
            if not stop.is_set():
                inbox.fail(error)

    thread = Thread(target=guarded, daemon=True)
    thread.start()
    stack.callback(thread.join, JOIN_SECONDS)
    stack.callback(wake)
    stack.callback(stop.set)
