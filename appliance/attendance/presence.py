"""Where someone stands now: which way their next punch goes, and whether they are on site."""

from enum import StrEnum
from typing import NamedTuple

from appliance.access.pay_rules import AttendanceSettings
from appliance.attendance.bursts import is_tied, repeated_by
from appliance.attendance.ledger import Ledger
from appliance.attendance.pairing import LONGEST_MEAL, LONGEST_STRETCH, Pairing
from appliance.attendance.punches import HOUR, MINUTE, REPEAT_SECONDS, Direction, Punch

UNSURE_SECONDS = 5 * MINUTE  # within which someone may punch again only to be certain
IN, OUT, BREAK, TRANSFER = Direction


class Guess(NamedTuple):
    direction: Direction
    is_safe: bool  # or else they should be asked


class Standing(StrEnum):
    IN = "in"
    ON_BREAK = "on break"
    UNVERIFIED_IN = "in, unverified"
    UNVERIFIED_OUT = "out, unverified"
    OVERDUE = "never punched out"


def next_direction(ledger: Ledger, now: int, rules: AttendanceSettings) -> Guess:
    """One wrong guess would turn every later night into a shift, so only plain cases are safe."""
    if last := ledger.latest_if_unplaced:
        is_repeat = 0 <= now - last.at <= REPEAT_SECONDS and last.direction is not TRANSFER
        return Guess(last.direction if is_repeat else _opposite(last), False)
    longest = rules.longest_shift_hours * HOUR
    punches = [each for each in ledger.punches if each.at <= now]
    tried = None  # just now, in vain
    while punches and punches[-1].doubt and now - punches[-1].at <= UNSURE_SECONDS:
        tried = tried or punches[-1].direction
        punches.pop()
    if not punches or (since := now - punches[-1].at) > longest:
        guess = Guess(IN, True)
    elif punches[-1].direction is not TRANSFER and repeated_by(
        punches[-1]._replace(at=now), punches
    ):
        guess = Guess(punches[-1].direction, True)
    else:
        direction = _opposite(punches[-1])
        is_long = now - Pairing(punches, rules).began > rules.ask_after_hours * HOUR
        is_odd = punches[-1].doubt or since <= UNSURE_SECONDS or (direction is OUT and is_long)
        guess = Guess(direction, not is_odd)
    if tried and tried is not guess.direction:
        return Guess(guess.direction if tried is TRANSFER else tried, False)
    return guess


def is_on_break(ledger: Ledger, now: int, rules: AttendanceSettings) -> bool:
    """For longer than it takes to repeat a punch."""
    last = Pairing([each for each in ledger.sound if each.at <= now], rules).open
    return bool(last and last.direction is BREAK and REPEAT_SECONDS < now - last.at <= LONGEST_MEAL)


def standing(ledger: Ledger, now: int, rules: AttendanceSettings) -> tuple[Standing, Punch] | None:
    """None if they have left. In a fire, it is better to look for someone who has gone home."""
    punches = [each for each in ledger.punches if now - LONGEST_STRETCH <= each.at <= now]
    if not ((unplaced := ledger.latest_if_unplaced) or punches):
        return None
    last = unplaced or punches[-1]
    if unplaced or last.doubt:
        return Standing.UNVERIFIED_OUT if last.direction is OUT else Standing.UNVERIFIED_IN, last
    pairing = Pairing([each for each in punches if not each.doubt], rules)
    if not pairing.open:
        return (Standing.UNVERIFIED_OUT, last) if is_tied(punches) else None
    if not pairing.is_on_shift(now):
        return Standing.OVERDUE, pairing.open
    return Standing.ON_BREAK if pairing.open.direction is BREAK else Standing.IN, pairing.open


def _opposite(punch: Punch) -> Direction:
    return IN if punch.direction in (OUT, BREAK) else OUT
