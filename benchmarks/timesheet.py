"""A fortnight's timesheet against the age and size of a site."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import HANDGATE, cost, seconds
from sites import BACK, BREAK, IN, OUT, staff, weekdays, work

from appliance.store.home import DATABASE

PEOPLE, ROUNDS = 5000, 5
MOST_AGEING, MOST_GROWTH, MOST_MB = 1.1, 12, 200
FIRST_MONDAY, YEAR = date(2015, 1, 5), 52
WEEKS_WITH_BREAKS = 3  # the last of each year; the rest only make the journal long


def main() -> list[bool]:
    with TemporaryDirectory(dir="/var/tmp") as scratch:
        small, young, old = (Path(scratch, name) for name in ("small", "young", "old"))
        for home, people in ((small, PEOPLE // 10), (young, PEOPLE)):
            staff(home, people)
            _punch(home, range(1))
        _punch(shutil.copytree(young, old), range(1, 10))
        return _compare(small, young, old)


def _compare(small: Path, young: Path, old: Path) -> list[bool]:
    sheets = {
        home: ["timesheet", "--format", "csv", *_fortnight(weeks), "--home", home]
        for home, weeks in ((small, YEAR), (young, YEAR), (old, 10 * YEAR))
    }
    core = [min(os.sched_getaffinity(0))]
    rounds = [{home: seconds(x, core) for home, x in sheets.items()} for _ in range(ROUNDS)]
    best = {home: min(each[home] for each in rounds) for home in sheets}
    peaks = {home: cost(arguments).megabytes for home, arguments in sheets.items()}
    for home, arguments in sheets.items():
        rows = subprocess.check_output([HANDGATE, *arguments], stderr=subprocess.DEVNULL)
        with closing(sqlite3.connect(home / DATABASE)) as database:
            (events,) = database.execute("SELECT max(sequence) FROM events").fetchone()
        print(
            f"timesheet of {len(rows.splitlines()) - 1:,} days among {events:,} events:"
            f" {best[home]:.2f} s, {peaks[home]:.0f} MB"
        )
    ageing, growth = best[old] / best[young], best[young] / best[small]
    print(f"ten years cost {ageing:.2f} times one; ten times the people, {growth:.1f} times")
    return [ageing <= MOST_AGEING, growth <= MOST_GROWTH, max(peaks.values()) < MOST_MB]


def _punch(home: Path, years: range) -> None:
    plain = YEAR - WEEKS_WITH_BREAKS
    for monday in (FIRST_MONDAY + timedelta(weeks=YEAR * year) for year in years):
        work(home, weekdays(monday, plain), (IN, OUT))
        last_weeks = weekdays(monday + timedelta(weeks=plain), WEEKS_WITH_BREAKS)
        work(home, last_weeks, (IN, BREAK, BACK, OUT))


def _fortnight(weeks: int) -> list[str]:
    end = FIRST_MONDAY + timedelta(weeks=weeks)
    return ["--from", str(end - timedelta(14)), "--to", str(end - timedelta(1))]


if __name__ == "__main__":
    sys.exit(not all(main()))
