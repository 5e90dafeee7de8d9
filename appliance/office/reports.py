"""A timesheet in each of its forms."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from appliance.attendance import payroll
from appliance.attendance.timecard import Timecard
from appliance.attendance.workdays import Period
from appliance.office.choices import Form
from appliance.office.review import Review
from appliance.sheets import plain
from appliance.store.home import Home

_SUFFIXES = {Form.TABLE: "txt", Form.XLSX: "xlsx", Form.CARD: "html"}


def save(
    home: Home, path: Path, period: Period, ids: Sequence[str], form: Form, now: int
) -> list[str]:
    """With any objections to sending it to payroll."""
    review = Review(home, period, ids, now)
    with path.open("wb") as file:
        write(home, period, review.cards(), form, file)
    return review.objections() if form in (Form.ADP, Form.GUSTO) else []


def write(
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


def file_name(home: Home, period: Period, form: Form) -> str:
    if form is Form.ADP:
        return payroll.adp_file_name(home.settings.payroll)
    title = "gusto" if form is Form.GUSTO else "timesheet"
    return f"{title}-{period.first}-to-{period.last}.{_SUFFIXES.get(form, 'csv')}"
