"""What stands between some time cards and payroll."""

from collections.abc import Iterator, Sequence

from appliance.attendance.timecard import Timecard
from appliance.attendance.wording import described, left_unfinished, remedy_for
from appliance.attendance.workdays import Period
from appliance.errors import MOST_LISTED
from appliance.office.advice import Advice
from appliance.office.selection import workers_with
from appliance.store.home import Home


class Review:
    """Takes note of each card as it passes, since a large site's do not fit in memory."""

    def __init__(
        self, home: Home, period: Period, ids: Sequence[str], now: int, advice: Advice = Advice.PAGE
    ) -> None:
        self.people = self.exceptions = 0
        self._now, self._site, self._advice = now, home.membership.standing(), advice
        self._book, self._period, self._workers = home.timebook, period, workers_with(home, ids)
        self._first_lines: list[str] = []
        self._on_shift = self._forgotten = 0
        self._added_again: list[str] = []
        self.elsewhere = [
            came_late(each, count, advice)
            for each, count in self._book.late(self._workers).items()
            if not period.holds(each.first) or not period.holds(each.last)
        ]

    def cards(self) -> Iterator[Timecard]:
        before = None
        for card in self._book.timecards(self._period, self._now, self._workers):
            self.people += 1
            self.exceptions += len(card.problems)
            self._on_shift += bool(card.open)
            self._forgotten += not card.worker.id
            if len(self._first_lines) < MOST_LISTED:
                self._first_lines += self.lines_of(card)
            if before and self._is_one_week_on_two_cards(before, card):
                self._added_again.append(card.worker.id)
            yield (before := card)

    def lines_of(self, card: Timecard) -> Iterator[str]:
        who = f"{card.worker.id} {card.worker.name}".strip() or "(forgotten)"
        for when, each in card.problems:
            what = described(each, when, self._book.workdays)
            yield f"{when}  {who}  {what} ({remedy_for(each)})"

    def objections(self) -> list[str]:
        """To sending payroll the cards that have passed."""
        counts = {
            "Still on shift": self._on_shift,
            "Time cards left out, whose owners have been forgotten": self._forgotten,
        }
        has_ended = self._now >= self._book.workdays.bounds(self._period)[1]
        return [
            *(() if has_ended else [f"{self._period} has not ended: did you mean the last one?"]),
            *self._first_lines[:MOST_LISTED],
            *(f"{title}: {count:,}." for title, count in counts.items() if count),
            *(
                f"ID {each} was removed and added again within a workweek: check its overtime."
                for each in self._added_again
            ),
            *(self._awaited() if has_ended else ()),
            *self.elsewhere,
            *map(left_unfinished, self._book.unfinished()),
        ]

    def _awaited(self) -> Iterator[str]:
        site, workdays = self._site, self._book.workdays
        if site and site.complete_until < workdays.bounds(self._period)[1]:
            source = f"The door {site.laggard}" if site.laggard else "The site"
            yield f"{source} may have punches that are not here yet: see {self._advice.site()}."

    def _is_one_week_on_two_cards(self, first: Timecard, second: Timecard) -> bool:
        if not first.worker.id or (first.worker.id, first.worker.name) != (
            second.worker.id,
            second.worker.name,
        ):
            return False
        week_of = self._book.workdays.week_of
        return not {*map(week_of, first.days)}.isdisjoint(map(week_of, second.days))


def came_late(period: Period, count: int, advice: Advice) -> str:
    return (
        f"Punches that came after {period} was approved: {count:,}."
        f" {advice.exceptions(period.first)} lists them."
    )
