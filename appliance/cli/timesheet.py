"""handgate timesheet, handgate exceptions"""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import typer

from appliance.attendance import payroll
from appliance.attendance.timecard import Timecard
from appliance.attendance.wording import described, remedy_for
from appliance.attendance.workdays import Period, Workdays
from appliance.cli.common import say
from appliance.cli.selection import now, period_of, workers_with
from appliance.cli.timekeeping import Form, Span
from appliance.errors import HandgateError
from appliance.files.private import replacing
from appliance.sheets import plain
from appliance.store.home import Home, open_home

NOT_FINAL = 3  # the exit status of a payroll file that has been written, but should not be sent
MOST_SHOWN = 20
_SUFFIXES = {Form.TABLE: "txt", Form.XLSX: "xlsx", Form.CARD: "html"}


class Review:
    """Counts what is open on the cards that pass through it."""

    def __init__(self, workdays: Workdays) -> None:
        self.people = self.exceptions = self.on_shift = self.forgotten = 0
        self.first_lines: list[str] = []
        self._workdays = workdays

    def of(self, cards: Iterable[Timecard]) -> Iterator[Timecard]:
        for card in cards:
            self.people += 1
            self.exceptions += len(card.problems)
            self.on_shift += bool(card.open)
            self.forgotten += not card.worker.id
            if len(self.first_lines) < MOST_SHOWN:
                self.first_lines += _exception_lines(card, self._workdays)
            yield card


def run(folder: Path, span: Span, ids: Sequence[str], form: Form, out: Path | None) -> None:
    with open_home(folder) as home:
        workdays = home.timebook.workdays
        period, review = period_of(span, workdays), Review(workdays)
        cards = review.of(home.timebook.timecards(period, now(), workers_with(home, ids)))
        if out and out.is_dir():
            out /= _file_name(home, period, form)
        with _opened(out, form, folder) as file:
            _write(home, period, cards, form, file)
    say(f"{period}: {review.people:,} time cards{f', in {out}' if out else ''}.")
    is_for_payroll = form in (Form.ADP, Form.GUSTO)
    if review.exceptions or (is_for_payroll and (review.on_shift or review.forgotten)):
        _warn(review, period, is_for_payroll)
        raise typer.Exit(NOT_FINAL if is_for_payroll else 0)


def list_exceptions(folder: Path, span: Span, ids: Sequence[str]) -> None:
    with open_home(folder) as home:
        workdays = home.timebook.workdays
        period, review = period_of(span, workdays), Review(workdays)
        for card in review.of(home.timebook.timecards(period, now(), workers_with(home, ids))):
            sys.stdout.writelines(f"{line}\n" for line in _exception_lines(card, workdays))
    say(f"{period}: {review.exceptions:,} open.")


def _write(
    home: Home, period: Period, cards: Iterator[Timecard], form: Form, out: IO[bytes]
) -> None:
    workdays, settings = home.timebook.workdays, home.settings.payroll
    if form is Form.XLSX:
        from appliance.sheets.workbook import write_workbook  # slow to import

        return write_workbook(cards, workdays, out)
    text = io.TextIOWrapper(out, "utf-8", newline="")
    try:
        if form is Form.CARD:
            from appliance.sheets.printable import write_cards

            return write_cards(cards, period, workdays, text)
        if form in (Form.TABLE, Form.CSV):
            return (plain.write_csv if form is Form.CSV else plain.write_table)(
                cards, workdays, text
            )
        paid = payroll.payees([(card.worker, card.total) for card in cards], settings)
        rows = (
            payroll.adp_rows(paid, period, settings)
            if form is Form.ADP
            else payroll.gusto_rows(paid)
        )
        return plain.write_rows(rows, text)
    finally:
        text.detach()


@contextmanager
def _opened(path: Path | None, form: Form, home: Path) -> Iterator[IO[bytes]]:
    if path and path.resolve().parent == home.resolve():
        raise HandgateError(f"{home} is the terminal's own folder: write the report somewhere else")
    if path:
        with replacing(path) as file:
            yield file
    elif form is Form.XLSX and sys.stdout.isatty():
        raise HandgateError("give --out FILE for xlsx")
    else:
        yield sys.stdout.buffer


def _file_name(home: Home, period: Period, form: Form) -> str:
    if form is Form.ADP:
        return payroll.adp_file_name(home.settings.payroll)
    title = "gusto" if form is Form.GUSTO else "timesheet"
    return f"{title}-{period.first}-to-{period.last}.{_SUFFIXES.get(form, 'csv')}"


def _exception_lines(card: Timecard, workdays: Workdays) -> Iterator[str]:
    who = f"{card.worker.id} {card.worker.name}".strip() or "(forgotten)"
    for when, each in card.problems:
        yield f"{when}  {who}  {described(each, when, workdays)} ({remedy_for(each)})"


def _warn(review: Review, period: Period, is_for_payroll: bool) -> None:
    if is_for_payroll:
        say("\n*** NOT READY FOR PAYROLL: THIS FILE MAY LEAVE OUT HOURS THAT WERE WORKED ***\n")
        for line in review.first_lines[:MOST_SHOWN]:
            say(line)
        if review.on_shift:
            say(f"Still on shift: {review.on_shift:,}.")
        if review.forgotten:
            say(f"Time cards left out, whose owners have been forgotten: {review.forgotten:,}.")
    if review.exceptions:
        listing = f"handgate exceptions --from {period.first} --to {period.last}"
        say(f"Open exceptions: {review.exceptions:,}. `{listing}` lists them.")
