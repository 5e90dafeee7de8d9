"""What a supervisor does to a time card. Each is a new event: no punch is ever changed."""

from appliance.access.records import Act, Outcome
from appliance.attendance.ledger import (
    PUNCHES,
    Ledger,
    leave_details,
    mention_of,
    noon_of,
    punch_details,
)
from appliance.attendance.pairing import Pairing
from appliance.attendance.problems import Trouble
from appliance.attendance.punches import DAY, HOUR, Leave, Punch, in_hours, read_job
from appliance.attendance.scope import MARGIN
from appliance.errors import HandgateError
from appliance.store.home import Home

BELIEVABLE_SECONDS = 90 * DAY  # from now: further off, a clock had lost the date


class Corrections:
    """Make one inside the transaction that it is used in."""

    def __init__(self, home: Home, act: Act) -> None:
        self._book, self._journal, self._act = home.timebook, home.journal, act
        self._workdays, self._locks = home.timebook.workdays, home.timebook.locks()

    def add(self, person: str, punch: Punch) -> int:
        """Its number."""
        punch = punch._replace(job=read_job(punch.job, self._workdays.rules.jobs))
        self._check_open(person, punch)
        if self._act.stamp.trusted and punch.at > self._act.stamp.at + DAY:
            raise HandgateError(f"{self._workdays.local(punch.at):%Y-%m-%d} has not come yet")
        for other in self._around(person, punch.at).repeated_by(punch):
            if other.job == punch.job:
                raise HandgateError(f"they have that punch already: it is {other.number}")
        self._journal.note(self._act, Outcome.PUNCH_ADDED, person, **punch_details(punch))
        return self._journal.newest()

    def add_leave(self, person: str, leave: Leave) -> bool:
        """False if they have just that already."""
        self._check_open(person, leave)
        noon = noon_of(leave.day)
        others = self._book.ledger(person, noon, noon + 1).leave_on(leave.day)
        for other in others:
            if other.kind is leave.kind and other.seconds == leave.seconds:
                return False
            if other.kind is leave.kind:
                raise HandgateError(
                    f"they have {in_hours(other.seconds)} hours of {leave.kind} on {leave.day}:"
                    f" void {other.number} first"
                )
        if not 0 < leave.seconds <= 24 * HOUR - sum(each.seconds for each in others):
            raise HandgateError("a day's leave is more than 0 hours, and at most 24 in all")
        self._journal.note(self._act, Outcome.LEAVE, person, **leave_details(leave))
        return True

    def void(self, number: int) -> list[int]:
        """With its repeats, or the next of them would take its place. Their numbers."""
        person, entry, ledger = self.find(number)
        if isinstance(entry, Leave):
            self._check_open(person, entry)
            # Two consoles may each have added it.
            doomed: list[Punch | Leave] = [x for x in ledger.leave if x[:2] == entry[:2]]
        elif entry in ledger.unplaced:
            doomed = [*_with_repeats(entry, ledger.unplaced)]
        else:
            lock = None if entry.doubt else self._book.lock_on(person, entry, self._locks)
            if lock and lock.saw(entry):
                self._check_open(person, entry)
            free = [x for x in ledger.punches if not (lock and lock.saw(x))]
            doomed = [*_with_repeats(entry, free)]
        for each in doomed:
            self._journal.note(self._act, Outcome.VOIDED, person, **mention_of(each))
        return [each.number for each in doomed]

    def approve(self, number: int) -> None:
        """An unverified punch, the time that an untrusted clock gave one, or a stretch's end."""
        person, punch, ledger = self.find(number)
        if isinstance(punch, Leave):
            raise HandgateError(f"{number} is leave, which needs no approval")
        if punch in ledger.unplaced and abs(punch.at - self._act.stamp.at) > BELIEVABLE_SECONDS:
            raise HandgateError(
                f"the clock showed {self._workdays.local(punch.at):%Y-%m-%d} at punch {number}:"
                " change it to the true time"
            )
        self._check_open(person, punch)
        outcome, details = Outcome.PUNCH_APPROVED, mention_of(punch)
        if punch in ledger.unplaced:
            outcome = Outcome.PUNCH_PLACED
            details |= punch_details(punch._replace(doubt=""))
        elif not punch.doubt:
            details["since"] = self._start_of_doubtful_stretch(person, punch, ledger)
        self._journal.note(self._act, outcome, person, **details)

    def find(self, number: int) -> tuple[str, Punch | Leave, Ledger]:
        """Whose it is, the entry, and what lies around it."""
        event = self._journal.entry(number)
        person = event and event.record.outcome in {*PUNCHES, Outcome.LEAVE} and event.record.person
        if not (event and person):
            raise HandgateError(f"no punch or leave has the number {number}")
        ledger = self._around(person, self._book.moment_of(number) or event.stamp.at)
        entries: list[Punch | Leave] = [*ledger.punches, *ledger.unplaced, *ledger.leave]
        if entry := next((each for each in entries if each.number == number), None):
            return person, entry, ledger
        raise HandgateError(f"entry {number} has been voided, or changed and given a new number")

    def troubles_of(self, number: int) -> set[Trouble]:
        """Those that come of how a punch pairs with the others."""
        problems = self._paired(self.find(number)[2]).problems_by(self._act.stamp.at)
        return {each.trouble for each in problems if each.punch and each.punch.number == number}

    def _start_of_doubtful_stretch(self, person: str, end: Punch, ledger: Ledger) -> int:
        for each in self._paired(ledger).problems:
            if each.since and each.punch and each.punch.number == end.number:
                self._check_open(person, each.since)
                return each.since.number
        raise HandgateError(f"punch {end.number} has nothing that can be approved")

    def _paired(self, ledger: Ledger) -> Pairing:
        return Pairing(ledger.sound, self._workdays.rules, ledger.allowed)

    def _around(self, person: str, at: int) -> Ledger:
        return self._book.ledger(person, at - 2 * MARGIN, at + MARGIN)

    def _check_open(self, person: str, entry: Punch | Leave) -> None:
        if lock := self._book.lock_on(person, entry, self._locks):
            raise HandgateError(f"{lock.period} has been approved: reopen it first")


def _with_repeats(punch: Punch, others: list[Punch]) -> list[Punch]:
    """It may be a repeat itself. A try that failed takes no verified punch with it."""
    alike = [x for x in others if x.job == punch.job and (x.doubt or not punch.doubt)]
    first = next(each for each in alike if punch.repeats(each))
    return [each for each in alike if each.repeats(first) or each.repeats(punch)]
