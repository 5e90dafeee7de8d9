"""CSV files as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from appliance.errors import HandgateError
from appliance.files.text import read_text

MAX_BYTES = 256 << 20
SEPARATORS = ",;\t"
HEADER_WITHIN_ROWS = 20
MAX_HEADER = 10_000  # characters


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]  # by lower-case column name


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the first one that names all of `columns`; each must fill them in."""
    lines = io.StringIO(read_text(path, MAX_BYTES), newline=None)
    for number, line in enumerate(islice(lines, HEADER_WITHIN_ROWS), 1):
        for separator in SEPARATORS:
            names = next(
                csv.reader([line[:MAX_HEADER]], delimiter=separator, skipinitialspace=True)
            )
            header = [name.strip().lower() for name in names]
            if set(columns) <= set(header):
                if repeated := [name for name in header if name and header.count(name) > 1]:
                    raise HandgateError(f"{path} has two columns named {repeated[0]}")
                body = _body(path, lines, separator, number)
                return [_row(path, header, columns, *each) for each in body]
    raise HandgateError(f"{path} needs a header row with the columns {', '.join(columns)}")


def as_text_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = text.startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[+-][\d.,]+", text)
    return f"'{text}" if is_formula else text


def _body(
    path: Path, lines: Iterator[str], separator: str, skipped: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield line, stripped
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise HandgateError(f"{path}, line {line}: check its quotation marks ({error})") from error


def _row(path: Path, header: list[str], columns: Sequence[str], line: int, cells: list[str]) -> Row:
    if any(cells[len(header) :]):
        raise HandgateError(f"{path}, line {line}: more cells than the header has columns")
    row = Row(line, {name: cell for name, cell in zip_longest(header, cells, fillvalue="") if name})
    for column in columns:
        if not row.cells[column]:
            raise HandgateError(f"{path}, line {line}: {column} is empty")
    return row
