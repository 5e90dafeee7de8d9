"""What the door senses, and what it can raise."""

from enum import StrEnum


class Switch(StrEnum):
    """Each is named in wiring.toml as it is here."""

    EXIT = "exit"  # on while it is pressed
    CONTACT = "contact"  # on while the door is open
    TAMPER = "tamper"  # on while the case is open
    LOCKDOWN = "lockdown"
    AUX = "aux_input"


class Alarm(StrEnum):
    """Whatever can drive an auxiliary output."""

    FORCED = "forced"
    HELD_OPEN = "held open"
    TAMPER = "tamper"
    DURESS = "duress"
    LOCKED_OUT = "locked out"
    LOCKDOWN_SWITCH = "lockdown switch"
    AUX_INPUT = "aux input"
    EXIT_STUCK = "exit stuck"
    BELL = "bell"
    SHIFT_BELL = "shift bell"
