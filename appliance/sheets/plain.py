"""A timesheet as text: CSV, or a table for a terminal."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from appliance.attendance.punches import in_hours
from appliance.attendance.timecard import Timecard
from appliance.attendance.wording import (
    AMOUNTS,
    DAY_COLUMNS,
    Cell,
    amounts,
    day_rows,
    described,
    jobs_of,
    remarks_on,
    remedy_for,
    worth_showing,
)
from appliance.attendance.workdays import Workdays
from appliance.files.tables import as_text_cell


def write_rows(rows: Iterable[Sequence[Cell]], out: TextIO) -> None:
    csv.writer(out).writerows(
        [in_hours(x) if isinstance(x, int) else as_text_cell(str(x)) for x in row] for row in rows
    )


def write_csv(cards: Iterable[Timecard], workdays: Workdays, out: TextIO) -> None:
    write_rows([DAY_COLUMNS], out)
    for card in cards:
        write_rows(day_rows(card, workdays), out)


def write_table(cards: Iterable[Timecard], workdays: Workdays, out: TextIO) -> None:
    for card in cards:
        out.writelines(f"{line.rstrip()}\n" for line in _table(card, workdays))


def _table(card: Timecard, workdays: Workdays) -> Iterator[str]:
    total = amounts(card.total)
    shown = worth_showing(total, workdays)

    def line(title: str, cells: Sequence[str], rest: str) -> str:
        return f"  {title:<14}{''.join(f'{cells[n]:>12}' for n in shown)}  {rest}"

    yield f"{card.worker.id or '(forgotten)'}  {card.worker.name}"
    yield line("", AMOUNTS, "")
    for when, day in card.days.items():
        rest = remarks_on(day, when, workdays)
        yield line(f"{when:%a} {when}", [*map(in_hours, amounts(day.figures))], rest)
        for each in day.problems:
            yield f"    EXCEPTION {described(each, when, workdays)} ({remedy_for(each)})"
    yield line("total", [*map(in_hours, total)], jobs_of(card.total))
    yield ""
