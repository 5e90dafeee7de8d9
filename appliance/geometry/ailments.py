"""What can be wrong with a terminal that still runs."""

from enum import StrEnum


class Ailment(StrEnum):
    """The gravest first."""

    CALIBRATING = "the unit is being calibrated"
    UNCALIBRATED = "the unit awaits calibration"
    NO_CAMERA = "the camera does not answer"
    CAMERA_MOVED = "the camera has moved"
    LAMP_WEAK = "the lamp is failing"
    GLARE = "too much light falls on the board"
    CAMERA_CREPT = "the camera has crept"
    BOARD_DIRTY = "the board is dirty"
    NO_KEYPAD = "the keypad does not answer"
    NO_DISPLAY = "the display does not answer"
    NO_PANEL = "the access panel does not answer"
    READER_NOISE = "the card reader sends noise"
    DISK_FULL = "the disk is nearly full"
