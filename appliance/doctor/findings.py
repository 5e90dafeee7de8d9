"""The result of one check."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from appliance.errors import HandgateError
from appliance.geometry.ailments import Ailment

REMEDIES = {
    Ailment.CALIBRATING: "finish that, or cancel it",
    Ailment.DAMAGED_DATABASE: "stop the service, and `handgate restore` a backup",
    Ailment.UNWRITABLE: "free some room; or, if the card has turned read-only, replace it",
    Ailment.DAMAGED_FILE: "`handgate doctor` names it; mend it before the next restart",
    Ailment.UNCALIBRATED: "run `handgate calibrate`",
    Ailment.NO_CAMERA: "switch off, and check its cable",
    Ailment.BLACK_PICTURE: "uncover the lens, and check the lamp and the camera's cable",
    Ailment.CAMERA_MOVED: "uncover the four dots; if they are clear, run `handgate calibrate`",
    Ailment.LAMP_WEAK: "check its supply and wiring, or replace it",
    Ailment.GLARE: "shade it",
    Ailment.CAMERA_CREPT: "tighten its mount, and run `handgate calibrate`",
    Ailment.BOARD_DIRTY: "clear it and wipe it, and shade it from patches of sun",
    Ailment.CLOCK_JUMPED: "set it; or, if it is right, run `handgate confirm-clock`",
    Ailment.STUCK_KEY: "free it, or look for a short to ground",
    Ailment.CHATTER: "tighten its wires, or move its magnet nearer",
    Ailment.NO_KEYPAD: "check its cable, and that keypad.device in wiring.toml names it",
    Ailment.NO_DISPLAY: "check its wires, and its address with `i2cdetect -y 1`",
    Ailment.NO_PANEL: "check the wires, and that both ends have the same address, speed and key",
    Ailment.READER_NOISE: "check its ground and level shifter, with `handgate wiegand monitor`",
    Ailment.DISK_FULL: "free some, because a door does not open unless that can be recorded",
}


class Finding(NamedTuple):
    check: str
    result: Literal["ok", "warning", "failed", "skipped"]
    detail: str


class Caution(Exception):  # noqa: N818
    """The terminal works, but not as well as it should."""


def checked(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except Caution as caution:
        return Finding(name, "warning", str(caution))
    except (HandgateError, OSError) as error:
        return Finding(name, "failed", str(error))


def ailing(ailment: Ailment, cause: object = None) -> HandgateError:
    return HandgateError(f"{ailment}{f' ({cause})' if cause else ''}: {REMEDIES[ailment]}")
