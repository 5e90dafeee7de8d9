"""CSV files as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from appliance.errors import HandgateError
from appliance.files.text import read_text

MAX_BYTES = 256 << 20
SEPARATORS = ",;\t"
HEADER_WITHIN_ROWS = 20


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]  # by lower-case column name


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the first one that names all of `columns`; each must fill them in."""
    text = read_text(path, MAX_BYTES)
    for separator in SEPARATORS:
        lines = _lines(path, text, separator)
        for _, cells in islice(lines, HEADER_WITHIN_ROWS):
            header = [cell.lower() for cell in cells]
            if set(columns) <= set(header):
                for column in columns:
                    if header.count(column) > 1:
                        raise HandgateError(f"{path} has two columns named {column}")
                return [_row(path, header, columns, *line) for line in lines]
    raise HandgateError(f"{path} needs a header row with the columns {', '.join(columns)}")


def as_text_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _lines(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error as error:
        raise HandgateError(f"{path}, line {reader.line_num}: {error}") from error


def _row(path: Path, header: list[str], columns: Sequence[str], line: int, cells: list[str]) -> Row:
    if any(cells[len(header) :]):
        raise HandgateError(f"{path}, line {line}: more cells than the header has columns")
    row = Row(line, {name: cell for name, cell in zip_longest(header, cells, fillvalue="") if name})
    for column in columns:
        if not row.cells[column]:
            raise HandgateError(f"{path}, line {line}: {column} is empty")
    return row
