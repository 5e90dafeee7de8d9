"""handgate timesheet, handgate exceptions"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import typer

from appliance.cli.acting import now
from appliance.cli.common import say
from appliance.errors import HandgateError, listing
from appliance.files.private import replacing
from appliance.office import reports
from appliance.office.advice import Advice
from appliance.office.choices import Form, Span
from appliance.office.review import Review
from appliance.office.selection import period_of
from appliance.store.home import open_home

NOT_FINAL = 3  # the exit status of a payroll file that has been written, but should not be sent
NOT_READY = "\n*** NOT READY FOR PAYROLL: THIS FILE MAY LEAVE OUT HOURS THAT WERE WORKED ***\n"
_FORMS = {
    "": Form.TABLE,
    ".txt": Form.TABLE,
    ".csv": Form.CSV,
    ".xlsx": Form.XLSX,
    ".html": Form.CARD,
}


def run(folder: Path, span: Span, ids: Sequence[str], form: Form | None, to: str | None) -> None:
    out = Path(to) if to else None
    if out and to and to.endswith("/"):
        out.mkdir(parents=True, exist_ok=True)
    ending = out.suffix.lower() if out and not out.is_dir() else ""
    if not (form := form or _FORMS.get(ending)):
        raise HandgateError(f"no report is a {ending} file: use .csv, .xlsx, .html or .txt")
    with open_home(folder) as home:
        period = period_of(span, home.timebook, now())
        review = Review(home, period, ids, now(), Advice.SHELL)
        if out and out.is_dir():
            out /= reports.file_name(home, period, form)
        with _opened(out, form, folder) as file:
            reports.write(home, period, review.cards(), form, file)
        objections = review.objections() if form in (Form.ADP, Form.GUSTO) else []
    say(f"{period}. Time cards: {review.people:,}{f', in {out}' if out else ''}.")
    if objections:
        say("\n".join([NOT_READY, *objections]))
    if review.exceptions:
        command = f"handgate exceptions --from {period.first} --to {period.last}"
        say(f"Open exceptions: {review.exceptions:,}. `{command}` lists them.")
    if objections:
        raise typer.Exit(NOT_FINAL)


def list_exceptions(folder: Path, span: Span, ids: Sequence[str]) -> None:
    with open_home(folder) as home:
        workdays = home.timebook.workdays
        period = period_of(span, home.timebook, now())
        review = Review(home, period, ids, now(), Advice.SHELL)
        for card in review.cards():
            sys.stdout.writelines(f"{line}\n" for line in review.lines_of(card))
        strays = [] if ids else home.timebook.of_nobody(*workdays.bounds(period))
    say("\n".join([f"{period}: {review.exceptions:,} open.", *review.elsewhere]))
    if strays:
        lines = [f"{workdays.local(x.at):%Y-%m-%d %H:%M} {x.direction}" for x in strays]
        say(listing("Tried with an ID or card that nobody has, perhaps by a slip:", lines))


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
