"""What can be wrong with a terminal that still runs."""

from enum import StrEnum


class Ailment(StrEnum):
    """The gravest first."""

    CALIBRATING = "the unit is being calibrated"
    DAMAGED_DATABASE = "the database is damaged"
    UNWRITABLE = "the disk cannot be written"
    DAMAGED_FILE = "a key, model, rig or settings file is damaged"
    UNCALIBRATED = "the unit awaits calibration"
    NO_CAMERA = "the camera does not answer"
    BLACK_PICTURE = "the camera sees nothing"
    CAMERA_MOVED = "the camera has moved"
    LAMP_WEAK = "the lamp is failing"
    GLARE = "too much light falls on the board"
    CAMERA_CREPT = "the camera has crept"
    BOARD_DIRTY = "the board is dirty"
    CLOCK_JUMPED = "the clock has jumped"
    STUCK_KEY = "a key or button is stuck"
    CHATTER = "a contact chatters"
    NO_KEYPAD = "the keypad does not answer"
    NO_DISPLAY = "the display does not answer"
    NO_PANEL = "the access panel does not answer"
    READER_NOISE = "the card reader sends noise"
    DISK_FULL = "the disk is nearly full"
