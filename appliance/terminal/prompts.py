"""Everything that the terminal says."""

from enum import Enum

from appliance.geometry.ailments import Ailment
from appliance.geometry.reading import Hint, Reason

GIVEN_UP = "Timed out or cancelled"
PUNCH_HINTS = {"door": "", "clock": "# first: in, out, break", "both": "# first to punch"}


class Prompt(Enum):
    READY = "Enter your ID, then #"
    PRESS = "Press the button"
    STANDS_UNLOCKED = "The door is unlocked"
    SUSPENDED = "No entry"
    NEEDS_CARE = "Needs care"
    CLOSE_THE_DOOR = "Close the door"

    TYPING = "ID"
    TOO_LONG = "Too long: press *"
    USE_ID = "Use your ID"
    PIN = "PIN, then #"
    PLACE = "Place your hand"
    LIFT = "Lift your hand"
    PLACE_AGAIN = "Place again"
    ACCEPTED = "Welcome"
    SENT = "Recognised"
    REJECTED = "Not recognised"
    REFUSED = "Not allowed"
    LOCKED_OUT = "Too many tries"
    GAVE_UP = "Could not read your hand"

    WHICH_PUNCH = "Which punch?"
    IN_OR_OUT = "In or out?"
    JOB = "Job, then #"
    PUNCHED_IN = "In"
    PUNCHED_OUT = "Out"
    ON_BREAK = "On break"
    TRANSFERRED = "Transferred"

    STAFF_ID = "Menu: your ID, then #"
    MENU = "Item, then #"
    WHOSE_ID = "Whose ID? Then #"
    QUESTION = "Type, then #"
    SHOW_CARD = "Show the card"
    CONFIRM = "1 yes, * no"
    CONSENT = "Do you consent to a hand scan?"
    ENROLMENT_CODE = "To enrol: code, then #"
    CONSOLE_CODE = "Console code"
    MEASURED = "Measured"
    NEW_PIN = "New PIN, then #"
    PIN_AGAIN = "The PIN again, then #"
    CHECKING = "One moment"
    ENROLLED = "Enrolled"
    ENROLLED_ALIKE = "Enrolled, but matches another ID"
    NOT_ENROLLED = "Not enrolled"
    DONE = "Done"
    NOT_DONE = "Not done"

    FAULT = "Out of order"


ADVICE: dict[Reason | Hint | Ailment, str] = {
    Ailment.CALIBRATING: "Being calibrated",
    Ailment.DAMAGED_DATABASE: "Database damaged",
    Ailment.UNWRITABLE: "Disk cannot be written",
    Ailment.DAMAGED_FILE: "A file is damaged",
    Ailment.UNCALIBRATED: "Calibrate it",
    Ailment.NO_CAMERA: "Check the camera",
    Ailment.BLACK_PICTURE: "Check the lens and the lamp",
    Ailment.CAMERA_MOVED: "Camera moved: calibrate it",
    Ailment.LAMP_WEAK: "Check the lamp",
    Ailment.GLARE: "Shade the board",
    Ailment.CAMERA_CREPT: "Calibrate it soon",
    Ailment.BOARD_DIRTY: "Clear and wipe the board",
    Ailment.CLOCK_JUMPED: "Check the date",
    Ailment.STUCK_KEY: "A key is stuck",
    Ailment.CHATTER: "A contact chatters",
    Ailment.NO_KEYPAD: "Check the keypad's cable",
    Ailment.NO_DISPLAY: "Check the display's cable",
    Ailment.NO_PANEL: "Check the link to the panel",
    Ailment.READER_NOISE: "Check the card reader's wires",
    Ailment.DISK_FULL: "Disk nearly full",
    Reason.CAMERA_MOVED: "Uncover the dots, or call for service",
    Reason.NO_HAND: "Lay your hand flat, fingers apart",
    Reason.FINGERTIPS_HIDDEN: "Straighten and uncover every finger",
    Reason.OUT_OF_FRAME: "Keep your fingertips on the board",
    Reason.MOVING: "Hold still",
    Reason.BLURRED: "Hold still, or wipe the lens",
    Reason.TOO_DARK: "Too dark: check the light",
    Reason.TOO_BRIGHT: "Too bright: shade the board",
    Reason.WRONG_SIZE: "Rest your bare hand on the board",
    Reason.NO_THICKNESS: "Keep the mirror clear",
    Reason.TOO_FEW_MEASUREMENTS: "Spread your fingers; pull back your sleeve",
    Hint.FINGERS_TOUCHING: "Next time, spread your fingers",
    Hint.OFF_PEG: "Next time, touch every peg",
}
