"""Pairs one person's punches into stretches of work and breaks. It knows nothing of days.

A stretch counts only between two punches that agree on it, so a missing punch costs its own
stretch and no other.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from appliance.access.pay_rules import MOST_SHIFT_HOURS, AttendanceSettings
from appliance.attendance.bursts import Burst, bursts, is_tied, meaning
from appliance.attendance.problems import Problem, Trouble
from appliance.attendance.punches import HOUR, MINUTE, STARTS_WORK, Direction, Punch

LONGEST_BREAK, LONGEST_STRETCH = 4 * HOUR, MOST_SHIFT_HOURS * HOUR
LONGEST_MEAL = 90 * MINUTE  # a transfer or the break key ends a break; later, an in was missed
JOINED_SECONDS = HOUR  # an out and an in so close are a pause in one shift
IN, OUT, BREAK, TRANSFER = Direction


class Stretch(NamedTuple):
    start: Punch  # which has its job, and is a break's if this is one
    end: Punch


class Pairing:
    def __init__(
        self,
        punches: Sequence[Punch],
        rules: AttendanceSettings,
        allowed: Collection[tuple[int, int]] = (),
    ) -> None:
        """`allowed` has the numbers of the ends of doubtful stretches that were approved."""
        self.stretches: list[Stretch] = []
        self.problems: list[Problem] = []
        self.corrected: list[Punch] = []  # those that replaced a wrong key
        self.open: Punch | None = None  # that began the stretch under way
        self.began = 0  # when its shift did
        self._allowed = allowed
        self._longest, self._usual = rules.longest_shift_hours * HOUR, rules.ask_after_hours * HOUR
        for burst, following in bursts(punches):
            first, *resumed = burst if len(burst) == 1 else self._meant_by(burst, following)
            self._take(first)
            if resumed:  # straight after an out, so `began` stands: the shift goes on
                self.open = resumed[0]

    def is_on_shift(self, now: int) -> bool:
        return bool(self.open and self.open.at <= now <= self.began + self._longest)

    def problems_by(self, now: int) -> list[Problem]:
        is_left_open = self.open and not self.is_on_shift(now)
        return self.problems + ([_unended(self.open)] if self.open and is_left_open else [])

    def _meant_by(self, burst: Burst, following: Punch | None) -> list[Punch]:
        at, was, tied = burst[0].at, self.open, is_tied(burst)
        goes_on = following and following.direction is not IN and following.at - at <= self._longest
        # After many hours, an out that is corrected to an in ends no shift: one was forgotten.
        is_recent = at - self.began <= (self._longest if tied else self._usual)
        is_working = bool(was and was.direction is not BREAK and is_recent)
        meant = meaning(burst, is_working, bool(goes_on))
        if tied and is_working and not goes_on:
            unclear = next(each for each in burst if each.direction in STARTS_WORK)
            self.problems.append(Problem(Trouble.UNCLEAR, unclear))
        elif not tied and was and len(meant) > 1 and burst[-1].direction is IN and not meant[1].job:
            meant[1] = meant[1]._replace(job=was.job)
            if (was.number, meant[1].number) not in self._allowed:
                self.problems.append(Problem(Trouble.UNDONE, meant[1], was))
        elif not tied and burst[0].direction is not meant[-1].direction:
            self.corrected.append(meant[-1])
        return meant

    def _take(self, punch: Punch) -> None:
        was = self.open
        if was and not _continues(was, punch):
            is_twice = (
                was.direction is punch.direction is IN and punch.at - was.at <= JOINED_SECONDS
            )
            self.problems.append(Problem(Trouble.TWICE, punch) if is_twice else _unended(was))
            if was.direction is BREAK and punch.direction is not IN:  # one fault, not two
                punch = punch._replace(job=was.job) if punch.direction is BREAK else punch
                self.open = None if punch.direction is OUT else punch
                self.began = self.began if punch.at - self.began <= self._longest else punch.at
                return
            was = None
        if was is None:
            self.began = punch.at
            if punch.direction is not IN:
                self.problems.append(Problem(Trouble.NO_IN, punch))
            elif not punch.job and (job := self._job_paused_before(punch)):
                punch = punch._replace(job=job)
        elif was.direction is BREAK:
            if punch.direction is not TRANSFER:  # the break key also ends one
                punch = punch._replace(direction=IN, job=punch.job or was.job)
            self.stretches.append(Stretch(was, punch))
        else:
            if punch.direction is BREAK:
                punch = punch._replace(job=was.job)
            self._work(was, punch)
        self.open = None if punch.direction is OUT else punch

    def _job_paused_before(self, punch: Punch) -> str:
        start, end = self.stretches[-1] if self.stretches else (punch, punch)
        return start.job if punch.at - end.at <= JOINED_SECONDS else ""

    def _work(self, start: Punch, end: Punch) -> None:
        if end.at - self.began > self._longest:
            self.began = end.at
            if (start.number, end.number) not in self._allowed:
                return self.problems.append(Problem(Trouble.TOO_LONG, end, start))
        return self.stretches.append(Stretch(start, end))


def _continues(was: Punch, punch: Punch) -> bool:
    if was.direction is BREAK:
        longest = LONGEST_BREAK if punch.direction is IN else LONGEST_MEAL
        return punch.direction is not OUT and punch.at - was.at <= longest
    return punch.direction is not IN and punch.at - was.at <= LONGEST_STRETCH


def _unended(punch: Punch) -> Problem:
    return Problem(Trouble.NO_RETURN if punch.direction is BREAK else Trouble.NO_OUT, punch)
