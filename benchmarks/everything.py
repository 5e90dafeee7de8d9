"""Every command and every page, at a small site and a large one. Usage: everything.py [FOLDER]

The sites are built in the folder, unless they are there already, and only copies are changed.
"""

import csv
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sites
from commands import Cost, cost
from fastapi.routing import iter_route_contexts
from openpyxl import Workbook
from PIL import Image
from serving import load, served_console, signed_in, simulated_terminal
from typer.main import get_command

from appliance.access.records import Outcome, Record
from appliance.access.stamp import ClockSource
from appliance.attendance.punches import HOUR, Leave, LeaveKind
from appliance.cli.main import app
from appliance.links.settings import Remote
from appliance.links.site import joining
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.scene import photograph
from appliance.store.corrections import Corrections
from appliance.store.home import open_home
from appliance.store.journal import Wanted
from appliance.web.app import create_app
from appliance.web.console import Console
from tests.site.servers import Postgres, running_postgres

PEOPLE = {"small": 20, "large": 10_000}
MONDAY, WEEKS = date(2026, 11, 2), 4  # with five events a person each working day, a million
CLEAN, LAST = MONDAY + timedelta(weeks=1), MONDAY + timedelta(weeks=WEEKS - 1)  # LAST has slips
ONE_DAY = f"--from {CLEAN} --to {CLEAN}"
LOADS = 5

UNTIMED = {
    "commands.py times it": "demo, measure, score, replay, refit, evaluate",
    "many_doors.py times it": "site join, site sync, links run",
    "it is itself a timing": "bench, bench-door",
    "it uses no site, and takes minutes": "train, compile",
    "it needs a unit's hardware": "run, lock, calibrate, wiegand monitor",
    "it runs until it is stopped; its pages are timed": "console run",
}


class Line(NamedTuple):
    words: str
    typed: str = ""
    status: int = 0


# In order: each leaves what later ones need. A name in braces is from `_prepare`.
WHILE_RUNNING = ("door status", "door unlock", "door lockdown", "door clear")
ALONE = (
    "--help",
    "wiegand decode 10110010000110000001110011",
    "init --timezone UTC --home new",
    "people import people.csv --home new",
    "people import people.xlsx",
    "people list",
    "people add 100000 --name Newcomer",
    "people set 3 --name Renamed",
    "people disable 3",
    "people enable 3",
    "people renumber 3 100001",
    "people set-payroll-id 4 P4",
    "people end-lockout 4",
    "people export 4",
    "people withdraw 4",
    "people remove 5",
    "schedules set Days 'Mon-Fri 08:00-18:00'",
    "schedules list",
    "schedules remove Days",
    "holidays add 2026-12-25",
    "holidays list",
    "holidays remove 2026-12-25",
    "events --last 10",
    "events --id 7",
    "events --by 7",
    "events --outcome forced",
    f"events {ONE_DAY}",
    Line("audit", status=1),  # it checks every seal, and these events have none
    f"timesheet --period {CLEAN} --format csv",
    *(f"timesheet {ONE_DAY} --format {form} --out ." for form in ("xlsx", "card", "gusto")),
    f"timesheet --period {CLEAN} --id 7",
    f"exceptions --period {LAST}",
    f"roll-call --at '{LAST} 10:00'",
    f"punches list {ONE_DAY}",
    f"punches export {ONE_DAY}",
    "punches import punches.csv",
    f"punches add 9 '{LAST} 08:00' in --reason timing",
    "punches change {punch} --time 17:30 --reason timing",
    "punches void {other_punch} --reason timing",
    "punches approve {doubtful_punch} --reason timing",
    f"leave add {LAST} --kind holiday --hours 8 --everyone --reason timing",
    "leave void {leave} --reason timing",
    f"periods approve {CLEAN}",
    "periods list",
    f"periods reopen {CLEAN} --reason timing",
    "identify hand.png",
    "false-accepts",
    "simulate",
    "recover",
    "confirm-clock",
    "osdp pair",
    "osdp key --new",
    "console code",
    "console open",
    "console close",
    "console remote-unlock on",
    Line("console password timer", "another for timing"),
    "links list",
    "links parked",
    "links retry hook",
    "links dismiss hook",
    "links remove hook",
    # Only `links run` would connect to these.
    "links webhook https://example.invalid/hook",
    "links mqtt mqtts://example.invalid",
    Line("links frappe https://example.invalid", "key:secret"),
    "backup backup --passphrase-file passphrase",
    "restore backup --passphrase-file passphrase --home spare",
    Line("doctor", status=1),  # with no wiring, it tries no device
    "setup --lock strike --relay-on high",
    "site init {database}",
)
IN_A_SITE = (
    "site status",
    "site key",
    "door-groups set Staff front --ahead",
    "door-groups list",
    "door-groups remove Staff",
    "site revoke {database} --name front",
    "site leave --anyway",
)

# Every GET route is loaded with these in its path: once bare, or once with each of its queries.
PLACES = {"who": "7", "name": "hook", "number": "1"}
QUERIES = {
    "/people": ("", "search=ka"),
    "/events": ("", "kind=Alarms", "person=7", f"kind=Visits&day={MONDAY}"),
    "/timesheets": (f"period={LAST}", f"period={LAST}&only_exceptions=1"),
    **dict.fromkeys(
        ("/timesheets/{who}", "/api/v1/timesheets", "/api/v1/timesheets/{who}"), (f"period={LAST}",)
    ),
}


def main(kept: Path | None = None) -> None:
    _check_every_command_is_here()
    with TemporaryDirectory(dir="/var/tmp") as name, running_postgres() as postgres:
        times = []
        for size, people in PEOPLE.items():
            built, scratch = _built((kept or Path(name)) / size, people), Path(name, f"at-{size}")
            shutil.copytree(built, scratch / "home")
            times.append(dict(_time_site(scratch, postgres)))
            shutil.rmtree(scratch)
    _print(*times)


def _check_every_command_is_here() -> None:
    untimed = {name for names in UNTIMED.values() for name in names.split(", ")}
    timed = [f"{_line(each).words} " for each in (*WHILE_RUNNING, *ALONE, *IN_A_SITE)]
    rest = {x for x in _names(get_command(app)) if not any(y.startswith(f"{x} ") for y in timed)}
    if rest != untimed:
        sys.exit(f"Time each of these, or say in UNTIMED why not: {sorted(rest ^ untimed)}")


def _names(command, *words: str) -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield " ".join(words)
        return
    for word, each in command.commands.items():
        yield from _names(each, *words, word)


def _line(given: str | Line) -> Line:
    return given if isinstance(given, Line) else Line(given)


def _built(home: Path, people: int) -> Path:
    if not home.exists():
        shutil.rmtree(draft := home.with_suffix(".draft"), ignore_errors=True)
        sites.staff(draft, people)
        sites.work(draft, sites.weekdays(MONDAY, WEEKS - 1), sites.WHOLE_DAY)
        events = sites.work(draft, sites.weekdays(LAST, 1), sites.WHOLE_DAY, slips=True)
        print(f"A site of {people:,} people and {events:,} events", flush=True)
        draft.rename(home)
    return home


def _time_site(folder: Path, postgres: Postgres) -> Iterator[tuple[str, Cost | float]]:
    home, database = folder / "home", postgres.address(postgres.new_database())
    options = {"cwd": folder, "env": os.environ | {"HANDGATE_HOME": str(home)}}

    def timed(lines: tuple[str | Line, ...]) -> Iterator[tuple[str, Cost]]:
        for words, typed, status in map(_line, lines):
            arguments = shlex.split(words.format(database=database, **numbers))
            yield words, cost(arguments, typed, status, **options)

    cost(["links", "webhook", "https://example.invalid/hook", "--name", "hook"], **options)
    numbers = _prepare(home)
    _write_inputs(folder)
    with (
        simulated_terminal(home, "visit 0 1"),  # so that there is an attempt to show
        served_console(home) as (_, address),
        closing(signed_in(address)) as client,
    ):
        for page in _pages(home):
            yield f"GET {page}", median(load(client, page) for _ in range(LOADS))
        yield from timed(WHILE_RUNNING)
    yield from timed(ALONE)
    with open_home(home) as opened:  # `site join` would go on to send everything
        key = joining.read_key(folder / "site.key")
        joining.join(opened, Remote(address=database, secret=""), key, "front", sites.act())
    yield from timed(IN_A_SITE)


def _pages(home: Path) -> list[str]:
    routes = iter_route_contexts(create_app(Console(home)).routes)
    paths = [each.path for each in routes if "GET" in (each.methods or ())]
    paths.sort(key=lambda each: "picture" not in each)  # it is held for only two minutes
    return [
        f"{path.format(**PLACES)}?{query}".rstrip("?")
        for path in paths
        for query in QUERIES.get(path, [""])
    ]


def _prepare(folder: Path) -> dict[str, int]:
    """Gives the link something parked, and the corrections their numbers."""
    act = sites.act()
    with open_home(folder) as home, home.database.transaction():
        journal, person = home.journal, home.people.with_id("8").uuid
        outs = journal.page(Wanted(outcomes=[Outcome.PUNCH]), journal.newest(), 2, backwards=True)
        for number in range(1, PEOPLE["small"]):
            home.links.park("hook", number, "refused")
        Corrections(home, act).add_leave(person, Leave(MONDAY, LeaveKind.SICK, HOUR))
        leave = journal.newest()
        doubtful = Record(Outcome.PUNCH, person, {"direction": "in", "doubt": "not recognised"})
        then = datetime.combine(LAST, time(6), UTC)  # which also vouches that CLEAN has ended
        journal.append(doubtful, replace(act.stamp, utc=then, source=ClockSource.NTP))
    punches = {"punch": outs[0].sequence, "other_punch": outs[1].sequence}
    return punches | {"leave": leave, "doubtful_punch": leave + 1}


def _write_inputs(folder: Path) -> None:
    """Everyone as they are, and one more day for those whom the commands leave alone."""
    with open_home(folder / "home") as home:
        people = [("id", "name"), *((each.id, each.name) for each in home.people)]
    day, times = LAST + timedelta(weeks=1), {"in": "08:00", "out": "17:00"}
    punches = [(x, f"{day} {at}", way) for x, _ in people[10:] for way, at in times.items()]
    for name, rows in (("people", people), ("punches", [("id", "time", "direction"), *punches])):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    sheet = (book := Workbook(write_only=True)).create_sheet()
    for row in people:
        sheet.append(row)
    book.save(folder / "people.xlsx")
    (folder / "passphrase").write_text("only for timing")
    Image.fromarray(photograph(Hand.of_person(1), Pose(), Conditions())).save(folder / "hand.png")


def _print(small: dict[str, Cost | float], large: dict[str, Cost | float]) -> None:
    def seconds(each: Cost | float) -> float:
        return each.seconds if isinstance(each, Cost) else each

    print(f"{'':<64}{'Seconds':>18}{'On a processor':>18}{'Peak MB':>14}")
    print(f"{'':<64}{'small':>9}{'large':>9}{'small':>9}{'large':>9}{'small':>7}{'large':>7}")
    for title in sorted(large, key=lambda each: seconds(large[each]), reverse=True):
        few, many = small[title], large[title]
        row = f"{title[:63]:<64}{seconds(few):9.3f}{seconds(many):9.3f}"
        if isinstance(many, Cost):
            row += f"{few.processor_seconds:9.2f}{many.processor_seconds:9.2f}"
            row += f"{few.megabytes:7.0f}{many.megabytes:7.0f}"
        print(row)


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
