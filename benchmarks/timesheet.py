"""A fortnight's timesheet against the age and size of a site; then each attendance command."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import HANDGATE, seconds

from appliance.store.home import DATABASE

PEOPLE, ROUNDS = 5000, 5
MOST_AGEING, MOST_GROWTH, MOST_MB = 1.1, 12, 200
FIRST_MONDAY, YEAR = date(2015, 1, 5), 52
DAY = ((8 * 60, "in"), (12 * 60, "break"), (12 * 60 + 30, "in"), (17 * 60, "out"))
WEEKS_WITH_BREAKS = 3  # the last of each year; the rest only make the journal long

# Unsealed, or ten years would take hours to write. Only `handgate audit` reads a seal.
_PUNCH_EVERYONE = """
INSERT INTO events (epoch, utc, clock_source, boot_id, monotonic, outcome, person, details, seal)
SELECT epoch,
    strftime('%Y-%m-%dT%H:%M:%f000+00:00', :day, (:minute + people.rowid % 13) || ' minutes'),
    1, epoch, 0, 'punch', people.uuid, :details, randomblob(16) FROM people, terminal
"""
# Through a small parent: a child's peak would include that of this process.
_PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def main() -> list[bool]:
    with TemporaryDirectory(dir="/var/tmp") as scratch:
        small, young, old = (Path(scratch, name) for name in ("small", "young", "old"))
        for home, people in ((small, PEOPLE // 10), (young, PEOPLE)):
            _make_site(home, people)
            _punch(home, range(YEAR))
        _punch(shutil.copytree(young, old), range(YEAR, 10 * YEAR))
        met = _compare(small, young, old)
        shutil.rmtree(old)
        for people in (50, PEOPLE):
            _time_commands(Path(scratch, str(people)), people)
    return met


def _compare(small: Path, young: Path, old: Path) -> list[bool]:
    sheets = {
        home: ["timesheet", "--format", "csv", *_fortnight(weeks), "--home", home]
        for home, weeks in ((small, YEAR), (young, YEAR), (old, 10 * YEAR))
    }
    core = [min(os.sched_getaffinity(0))]
    rounds = [{home: seconds(x, core) for home, x in sheets.items()} for _ in range(ROUNDS)]
    best = {home: min(each[home] for each in rounds) for home in sheets}
    peaks = {home: _peak_mb(arguments) for home, arguments in sheets.items()}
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


def _time_commands(folder: Path, people: int) -> None:
    home, other, days = folder / "home", folder / "other", _fortnight(YEAR)
    folder.mkdir()
    for each in (home, other):
        _make_site(each, people)
    _punch(home, range(YEAR - WEEKS_WITH_BREAKS, YEAR))
    with (folder / "attlog.dat").open("wb") as file:
        subprocess.run(
            [HANDGATE, "punches", "export", *days, "--home", home], stdout=file, check=True
        )
    why, first = ["--reason", "timing"], days[1]
    commands: dict[str, list[str | Path]] = {
        f"timesheet, {form}": ["timesheet", *days, "--format", form, "--out", folder]
        for form in ("table", "csv", "xlsx", "card", "gusto")
    }
    commands |= {
        "timesheet, one person": ["timesheet", *days, "--id", "7"],
        "exceptions": ["exceptions", *days],
        "roll-call": ["roll-call", "--at", f"{first} 10:00"],
        "punches list": ["punches", "list", *days],
        "punches export": ["punches", "export", *days],
        "punches import": ["punches", "import", folder / "attlog.dat"],
        "the same again": ["punches", "import", folder / "attlog.dat"],
        "leave add --everyone": [
            "leave",
            "add",
            first,
            "--kind=holiday",
            "--hours=8",
            "--everyone",
            *why,
        ],
        "periods approve, a week": ["periods", "approve", first],
        "punches add": ["punches", "add", "7", f"{days[3]} 08:00", "in", *why],
    }
    for title, arguments in commands.items():
        took = seconds([*arguments, "--home", other if "import" in arguments else home])
        print(f"{f'{title}, {people:,} people':<40} {took:6.2f} s", flush=True)


def _make_site(home: Path, people: int) -> None:
    staff = home.with_suffix(".csv")
    rows = (f"{n},Person {n},P{n}\n" for n in range(1, people + 1))
    staff.write_text("id,name,payroll_id\n" + "".join(rows))
    seconds(["init", "--timezone", "America/New_York", "--serves", "clock", "--home", home])
    seconds(["people", "import", staff, "--home", home])


def _punch(home: Path, weeks: range) -> None:
    with closing(sqlite3.connect(home / DATABASE)) as database:
        database.executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-500000")
        for week in weeks:
            keys = DAY if week % YEAR >= YEAR - WEEKS_WITH_BREAKS else (DAY[0], DAY[-1])
            with database:
                for weekday in range(5):
                    day = str(FIRST_MONDAY + timedelta(weekday, weeks=week))
                    for minute, direction in keys:
                        details = (
                            f'{{"direction": "{direction}", "distance": 1.9, "threshold": 4.2}}'
                        )
                        database.execute(
                            _PUNCH_EVERYONE,
                            {"day": day, "minute": minute + 5 * 60, "details": details},
                        )


def _fortnight(weeks: int) -> list[str]:
    end = FIRST_MONDAY + timedelta(weeks=weeks)
    return ["--from", str(end - timedelta(14)), "--to", str(end - timedelta(1))]


def _peak_mb(arguments: list[str | Path]) -> float:
    command = [sys.executable, "-c", _PEAK, HANDGATE, *arguments]
    return int(subprocess.check_output(command, stderr=subprocess.DEVNULL)) * 1024 / 1e6


if __name__ == "__main__":
    sys.exit(not all(main()))
