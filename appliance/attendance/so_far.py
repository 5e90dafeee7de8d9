"""The hours that the display shows with a punch."""

from typing import NamedTuple

from appliance.attendance.hours import pieces_of, shifts
from appliance.attendance.ledger import Ledger
from appliance.attendance.pairing import LONGEST_STRETCH, Pairing
from appliance.attendance.punches import REPEAT_SECONDS, Punch
from appliance.attendance.scope import window_of
from appliance.attendance.workdays import Period, Workdays


class SoFar(NamedTuple):
    day: int  # seconds worked on this shift's day
    week: int
    has_lost_a_punch: bool  # as this one shows


def recent_window(now: int, workdays: Workdays) -> tuple[int, int]:
    return window_of(Period(workdays.day_of(now - LONGEST_STRETCH), workdays.day_of(now)), workdays)


def hours_so_far(ledger: Ledger, punch: Punch, workdays: Workdays) -> SoFar:
    earlier = [each for each in ledger.sound if each.at <= punch.at]
    before, after = (
        Pairing(x, workdays.rules, ledger.allowed) for x in (earlier, [*earlier, punch])
    )
    worked = list(shifts(after.stretches, workdays))
    day = workdays.day_of(punch.at)
    if worked and workdays.rules.overnight == "start":
        began, shift = worked[-1]
        day = began if punch.at - shift[-1].end.at <= REPEAT_SECONDS else day
    week = [
        x for x in pieces_of(worked, workdays) if workdays.week_of(x.day) == workdays.week_of(day)
    ]
    return SoFar(
        sum(each.seconds for each in week if each.day == day),
        sum(each.seconds for each in week),
        len(after.problems) > len(before.problems),
    )
