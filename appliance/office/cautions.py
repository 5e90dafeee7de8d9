"""What is checked before people are changed, and what is worth saying afterwards."""

from collections.abc import Iterator, Sequence

from appliance.access.person import Person
from appliance.access.records import Act
from appliance.attendance.workdays import ONE_DAY
from appliance.errors import HandgateError
from appliance.office.advice import Advice
from appliance.store.home import Home

NO_CLOCK = "Nothing vouches for the time, so the door refuses whoever has dates or a schedule."


class Cautions:
    """Make one before the change."""

    def __init__(self, home: Home, act: Act) -> None:
        self._home, self._now = home, act.stamp
        self._had_administrators = bool(home.people.administrators())

    def about(self, changed: Sequence[Person] = ()) -> Iterator[str]:
        home = self._home
        if home.rules.bars_for_its_clock((x for x in changed if x.enabled), self._now):
            yield NO_CLOCK
        if self._had_administrators and not home.people.administrators():
            yield "No administrator can sign in at the terminal now: `handgate recover` enrols one."


def check_nothing_is_owed(home: Home, uuid: str, now: int, advice: Advice = Advice.PAGE) -> None:
    """Nobody could be paid for hours that have no name."""
    book, worker = home.timebook, home.timebook.worker(uuid)
    this = book.period_of(book.workdays.day_of(now))
    recent = this._replace(first=book.period_of(this.first - ONE_DAY).first)
    days = [day for card in book.timecards(recent, now, [worker]) for day in card.days.values()]
    if book.late([worker]) or not all(day.is_approved for day in days):
        raise HandgateError(
            f"ID {worker.id} has hours since {recent.first}, or late punches, not yet approved."
            f" Keep their name until payroll is done; or, if it is, {advice.option('paid')}"
        )
