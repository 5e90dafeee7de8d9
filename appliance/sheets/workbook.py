"""A timesheet as xlsx: a sheet of days, and one of each person's totals."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from appliance.attendance.punches import HOUR
from appliance.attendance.timecard import Timecard
from appliance.attendance.wording import DAY_COLUMNS, TOTAL_COLUMNS, Cell, day_rows, total_row
from appliance.attendance.workdays import Workdays
from appliance.errors import HandgateError

MOST_ROWS = 1 << 20
_WIDTHS = {"name": 28, "shifts": 42, "exceptions": 42, "notes": 30}


def write_workbook(cards: Iterable[Timecard], workdays: Workdays, out: IO[bytes]) -> None:
    book = Workbook(write_only=True)
    days, totals = _sheet(book, "Days", DAY_COLUMNS), _sheet(book, "Totals", TOTAL_COLUMNS)
    rows = 1
    for card in cards:
        if (rows := rows + len(card.days)) > MOST_ROWS:
            raise HandgateError(f"a sheet holds {MOST_ROWS:,} rows: ask for fewer days, or for CSV")
        for row in day_rows(card, workdays):
            days.append([_cell(days, each) for each in row])
        totals.append([_cell(totals, each) for each in total_row(card)])
    book.save(out)


def _sheet(book: Workbook, title: str, columns: Sequence[str]) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "C2"
    for number, name in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 12)
    sheet.append(columns)
    return sheet


def _cell(sheet: Any, value: Cell) -> Any:
    if not value:
        return None
    if isinstance(value, int):
        cell = WriteOnlyCell(sheet, value / HOUR)
        cell.number_format = "0.00"
        return cell
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # or a name that starts with = would be a formula
        return cell
    return value
