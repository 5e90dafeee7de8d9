"""The cells of an xlsx file, as the text that a spreadsheet shows."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from appliance.errors import HandgateError
from appliance.files.text import read_bytes

MAX_BYTES = 128 << 20  # unpacked
MAX_COLUMNS, MAX_ROWS = 500, 1 << 20
UNCALCULATED = "#FORMULA!"  # one that a program wrote, and no spreadsheet has opened since

Rows = list[tuple[int, list[str]]]


def read_sheets(path: Path) -> dict[str, Rows]:
    """Each visible sheet's rows, with their numbers. Empty ones are left out."""
    from openpyxl import load_workbook  # slow to import

    content = io.BytesIO(read_bytes(path, MAX_BYTES))
    try:
        archive = ZipFile(content)
        if sum(each.file_size for each in archive.infolist()) > MAX_BYTES:
            raise HandgateError(f"{path} unpacks to over {MAX_BYTES >> 20} MB: save it as CSV")
        with warnings.catch_warnings(action="ignore"):  # of styles and the like, which it drops
            book = partial(load_workbook, content, read_only=True)
            formulas = book() if _has_formulas(archive) else None
            return {
                sheet.title: list(_rows(sheet, formulas[sheet.title] if formulas else None))
                for sheet in book(data_only=True).worksheets
                if sheet.sheet_state == "visible"
            }
    except (HandgateError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error class of its own
        raise HandgateError(f"{path} is damaged, protected or not xlsx ({error})") from error


def _has_formulas(archive: ZipFile) -> bool:
    sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
    return any(re.search(rb"[<:]f[ >]", each) for each in sheets)


def _rows(sheet: Any, formulas: Any) -> Iterator[tuple[int, list[str]]]:
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()  # some programs state them wrongly
    rows = zip(sheet.iter_rows(), formulas.iter_rows() if formulas else repeat(()), strict=False)
    for number, (row, sources) in enumerate(rows, 1):
        if number > MAX_ROWS or len(row) > MAX_COLUMNS:
            raise ValueError(f"it has over {MAX_ROWS:,} rows or {MAX_COLUMNS} columns")
        cells = [_text(cell) for cell in row]
        for column, source in enumerate(sources):
            if (source.data_type, row[column].data_type, cells[column]) == ("f", "n", ""):
                cells[column] = UNCALCULATED
        if any(cells):
            yield number, cells


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()
        case int() | float() if not isinstance(value, bool) and value == int(value):
            padded = re.fullmatch("0+", cell.number_format or "")  # 42, shown as 0042
            return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return str(value).strip()
