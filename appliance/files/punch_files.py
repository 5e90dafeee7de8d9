"""Punches in files: a table with a header, or a ZKTeco attlog.dat."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from appliance.attendance.punches import Direction, Punch
from appliance.errors import HandgateError
from appliance.files.memory import capped
from appliance.files.tables import from_text_cell, rows_in, text_of
from appliance.files.text import lines_of

IN, OUT, BREAK, TRANSFER = Direction

_OTHER_NAMES = {
    "id": "userid employeeid personid staffid idnumber employeenumber employeeno acno",
    "time": "timestamp datetime dateandtime localtime punchtime checktime clocktime",
    "date": "day punchdate",
    "direction": "inout inorout type punchtype logtype checktype state action event",
    "job": "jobcode workcode",
    "department": "dept costcenter costcentre",  # the job, if no column is named so
}
_ALIASES = {x: name for name, others in _OTHER_NAMES.items() for x in (name, *others.split())}
_WORDS = {
    IN: "in i checkin clockin cin punchin signin breakin breakend endbreak lunchend outback"
    " overtimein",
    OUT: "out o checkout clockout cout punchout signout overtimeout",
    BREAK: "break breakout breakstart startbreak lunchstart",
    TRANSFER: "transfer jobtransfer",
}
_DIRECTIONS = {word: each for each, words in _WORDS.items() for word in words.split()}
_STATES = {"0": IN, "1": OUT, "2": BREAK, "3": IN, "4": IN, "5": OUT}  # 4 and 5 are overtime's
_ATTLOG_LINE = re.compile(r"\s*[\w-]+[\t ]+[^\t,;]+:[^\t,;]+([\t ]+[0-9]+){4,}\s*")

_PART_OF_A_PUNCH = r'[\s"]*+[0-9]|.*:[0-9]{2} ++[0-9]|[^\t,;]*+[\t,;].*:[0-9]{2}'
# Up to three cells. More may be a header, whose columns could be in another order.
_TITLE = re.compile(rf"(?!{_PART_OF_A_PUNCH})[^\t,;]*+([\t,;][^\t,;]*+){{0,2}}+[\s,;]*+")


class StateColumnError(HandgateError):
    pass


class Listed(NamedTuple):
    """A row's texts, not yet checked."""

    line: int
    id: str
    day: str  # if it has a column of its own
    time: str
    direction: str
    job: str


def listed_punches(path: Path, state_column: int | None, unread: list[str]) -> list[Listed]:
    """It adds to `unread` the columns that it has no use for."""
    with capped(path):
        if (text := text_of(path)) is not None and _is_attlog(path, text):
            return list(_in_attlog(path, text, state_column))
        return list(_in_table(path, text, unread))


def read_direction(text: str) -> Direction:
    if direction := _DIRECTIONS.get(re.sub(r"[\W_]", "", text.lower())):
        return direction
    raise HandgateError(f"a direction is in, out, break or transfer, not {text[:40]!r}")


def as_attlog(typed_id: str, local: datetime, punch: Punch, is_on_break: bool) -> str:
    """It has no transfer, so that is an out and an in at one moment."""
    states = {IN: "0", OUT: "1", BREAK: "2", TRANSFER: "10"}[punch.direction]
    states = {IN: "3", TRANSFER: "310"}.get(punch.direction, states) if is_on_break else states
    code = punch.job if punch.job.isascii() and punch.job.isdigit() else "0"
    start = f"{typed_id:>9}\t{local:%Y-%m-%d %H:%M:%S}\t1"
    return "".join(f"{start}\t{state}\t1\t{code if state in '03' else 0}\r\n" for state in states)


def _is_attlog(path: Path, text: str) -> bool:
    top = [line[:200] for line in text[:4000].splitlines()[:20]]
    if any("direction" in line.lower() for line in top):
        return False
    return path.suffix.lower() == ".dat" or any(map(_ATTLOG_LINE.fullmatch, top))


def _in_table(path: Path, text: str | None, unread: list[str]) -> Iterator[Listed]:
    for place, row in enumerate(rows_in(path, text, ("id", "time", "direction"), _ALIASES)):
        cells = dict(row.cells)
        typed_id, day, time, direction = (
            cells.pop(x, "") for x in ("id", "date", "time", "direction")
        )
        job = cells.pop("job" if "job" in cells else "department", "")
        if not place:
            unread.extend(cells)
        yield Listed(row.line, typed_id, day, time, direction, from_text_cell(job))


def _in_attlog(path: Path, text: str, state_column: int | None) -> Iterator[Listed]:
    if state_column is None and {"0", "1"} <= {x[2] for _, x in _attlog_fields(text) if len(x) > 3}:
        raise StateColumnError(
            f"{path}: column 3 has both 0 and 1, so it may hold the state that is usually in"
            " column 4"
        )
    column = (state_column or 4) - 1
    for number, fields in _attlog_fields(text):
        typed_id, time, *_ = fields = [*fields, *[""] * 6]
        job = fields[column + 2]
        direction = _STATES.get(fields[column], f"state {fields[column] or 'missing'}")
        yield Listed(number, typed_id, "", time, direction, job if job.strip("0") else "")


def _attlog_fields(text: str) -> Iterator[tuple[int, list[str]]]:
    """Below any title. A spreadsheet may have changed its tabs, and an editor made them spaces."""
    lines = dropwhile(lambda x: _TITLE.fullmatch(x[1]), enumerate(lines_of(text), 1))
    for number, line in lines:
        if separator := next((each for each in "\t;," if each in line.strip()), None):
            fields = [each.strip(' "') for each in line.strip().split(separator)]
        else:
            words = line.split()
            fields = [*words[:1], " ".join(words[1:3]), *words[3:]]
        if any(fields):
            yield number, fields
