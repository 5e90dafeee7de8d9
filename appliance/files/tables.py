"""CSV and xlsx files as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path

from appliance.errors import HandgateError
from appliance.files.memory import capped
from appliance.files.text import lines_of, read_text
from appliance.files.workbooks import MAX_ROWS, read_sheets

MAX_BYTES = 128 << 20
SEPARATORS = ",;\t"
HEADER_WITHIN_ROWS = 20
MAX_HEADER = 10_000  # characters
FORMULA_STARTS = ("=", "+", "-", "@")

Body = Iterable[tuple[int, list[str]]]


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]  # by lower-case column name


@dataclass
class _Wanted:
    path: Path
    columns: Sequence[str]
    aliases: Mapping[str, str]
    lacking: Sequence[str]  # from the row that came nearest

    def header(self, names: Sequence[str]) -> list[str] | None:
        lower = (name.strip().lower() for name in names)
        header = [
            self.aliases.get(re.sub(r"[\W_]", "", name.replace("#", "number")), name)
            for name in lower
        ]
        if lacking := [name for name in self.columns if name not in header]:
            self.lacking = min(self.lacking, lacking, key=len)
            return None
        if twice := next((name for name in header if name and header.count(name) > 1), None):
            both = " and ".join(
                repr(x) for x, name in zip(names, header, strict=True) if name == twice
            )
            raise HandgateError(f"{self.path} has two columns named {twice}: {both}")
        return header


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the first one that names all of `columns`; each must fill them in."""
    rows = table_rows(path, columns, {})
    for row in rows:
        for column in columns:
            if not row.cells[column]:
                raise HandgateError(f"{path}, row {row.line}: {column} is empty")
    return rows


def table_rows(path: Path, columns: Sequence[str], aliases: Mapping[str, str]) -> list[Row]:
    """`aliases` gives a column's name by the letters and digits of another name for it."""
    with capped(path):
        return list(rows_in(path, text_of(path), columns, aliases))


def text_of(path: Path) -> str | None:
    """None for a workbook. It is read only once, since it may be a pipe."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise HandgateError(f"save {path} as xlsx or CSV")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return None
    text = read_text(path, MAX_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n", 0, -1) >= MAX_ROWS:
        raise HandgateError(f"{path} has over {MAX_ROWS:,} lines: split it")
    return text


def rows_in(
    path: Path, text: str | None, columns: Sequence[str], aliases: Mapping[str, str]
) -> Iterator[Row]:
    wanted = _Wanted(path, columns, aliases, columns)
    if (table := _in_workbook(path, wanted) if text is None else _in_text(text, wanted)) is None:
        nearest = "" if wanted.lacking is columns else f": it has no {' or '.join(wanted.lacking)}"
        raise HandgateError(
            f"{path} needs a header row with the columns {', '.join(columns)}{nearest}"
        )
    header, body = table
    for line, cells in body:
        if any(cells[len(header) :]):
            raise HandgateError(f"{path}, row {line}: more cells than the header has columns")
        yield Row(line, {name: x for name, x in zip_longest(header, cells, fillvalue="") if name})


def as_text_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = text.startswith(FORMULA_STARTS) and not re.fullmatch(r"[+-][\d.,]+", text)
    return f"'{text}" if is_formula else text


def from_text_cell(text: str) -> str:
    return text[1:] if as_text_cell(text[1:]) == text != "" else text


def _in_workbook(path: Path, wanted: _Wanted) -> tuple[list[str], Body] | None:
    found: dict[str, tuple[list[str], Body]] = {}
    for title, rows in read_sheets(path).items():
        for index, (_, names) in enumerate(rows[:HEADER_WITHIN_ROWS]):
            if header := wanted.header(names):
                found[title] = header, rows[index + 1 :]
                break
    if len(found) > 1:
        raise HandgateError(f"{path} has such a table on {' and '.join(found)}: hide all but one")
    return next(iter(found.values()), None)


def _in_text(text: str, wanted: _Wanted) -> tuple[list[str], Body] | None:
    lines = lines_of(text)
    for number, line in enumerate(islice(lines, HEADER_WITHIN_ROWS), 1):
        splits = {
            each: next(csv.reader([line[:MAX_HEADER]], delimiter=each, skipinitialspace=True))
            for each in SEPARATORS
        }
        for separator in sorted(splits, key=lambda each: -len(splits[each])):
            if header := wanted.header(splits[separator]):
                return header, _body(wanted.path, lines, separator, number)
    return None


def _body(path: Path, lines: Iterator[str], separator: str, skipped: int) -> Body:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    strip = lru_cache(1 << 16)(str.strip)  # so that cells which repeat share one string
    try:
        for cells in reader:
            if any(stripped := [*map(strip, cells)]):
                yield line, stripped
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise HandgateError(f"{path}, row {line}: check its quotation marks ({error})") from error
