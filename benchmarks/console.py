"""The console's pages against the size of a site, and what a busy console costs the door."""

import multiprocessing
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
from commands import HANDGATE, seconds

from appliance.access.records import Act
from appliance.access.roles import Role
from appliance.daemon.lookout import VIEWER_SECONDS
from appliance.hardware.clock import SystemClock
from appliance.simulator.bench import Bench, with_camera
from appliance.simulator.camera import FRAME_SECONDS
from appliance.simulator.film import FilmCamera
from appliance.speed.site import films_reader, make_site, owners_film, owners_template
from appliance.speed.visits import OWNERS_ID, frames_to_relay
from appliance.store.accounts import Account
from appliance.store.health import Result
from appliance.store.home import DATABASE, open_home
from appliance.terminal.outputs import Output
from appliance.web import passwords

PEOPLE, DAYS = 100_000, 20  # with five events a day each, ten million
MOST_GROWTH, MOST_SLOWING = 1.2, 1.1
LOADS, ROUNDS, VISITS, VIEWERS, POLL_SECONDS = 21, 8, 12, 5, 0.2
PASSWORD = "only for timing"
MONDAY = date.today() - timedelta(date.today().weekday() + 28)
WEEK = f"period={MONDAY + timedelta(14)}"
PAGES = (
    *("/", "/live", "/people", "/people?search=ka", "/people?after={middle}", "/people/7"),
    *("/events", "/events?kind=Alarms", "/events?person=7", f"/events?kind=Visits&day={MONDAY}"),
    *(f"/timesheets?{WEEK}", f"/timesheets?{WEEK}&only_exceptions=1&after={{middle}}"),
    *(f"/timesheets/7?{WEEK}", "/health", "/schedules", "/backup", "/metrics"),
)
DAY = ((470, "accepted", "with", "ID"), *(
    (minute, "punch", "direction", key)
    for minute, key in ((480, "in"), (720, "break"), (750, "in"), (1020, "out"))
))  # fmt: skip
# Unsealed, as in timesheet.py. A few ins are alarms instead, which leaves exceptions.
_EVERYONE = """
INSERT INTO events (epoch, utc, clock_source, boot_id, monotonic, outcome, person, details, seal)
SELECT epoch, strftime('%Y-%m-%dT%H:%M:%f000+00:00', :day, :minute || ' minutes'), 1, epoch, 0,
    iif(:minute = 480 AND people.rowid % 200 = 0, 'forced', :outcome), people.uuid,
    json_object(:name, :value, 'distance', 0.2, 'threshold', 0.5), randomblob(16)
FROM people, terminal
"""


def main() -> list[bool]:
    with TemporaryDirectory(dir="/var/tmp") as name:
        small, large = make_sites(Path(name))
        return [compare_pages(small, large), *time_the_door(large, Path(name))]


def make_sites(scratch: Path) -> tuple[Path, Path]:
    reader = films_reader()
    (film := owners_film()).save(scratch)
    owner = owners_template(reader, film)
    for people in (PEOPLE // 10, PEOPLE):
        make_site(home := scratch / str(people), reader.rig, people, owner)
        _fill(home, people)
    return scratch / str(PEOPLE // 10), scratch / str(PEOPLE)


def compare_pages(small: Path, large: Path) -> bool:
    with ExitStack() as stack:
        clients = []
        for home in (small, large):
            command = [HANDGATE, "simulate", "--home", home]
            terminal = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            )
            stack.callback(terminal.terminate)
            clients.append(_signed_in(stack.enter_context(_console(home))[1]))
        time.sleep(20)  # for both terminals to read their galleries
        middles = [
            x.get(f"/api/v1/people/{n // 2}").json()["uuid"]
            for x, n in zip(clients, (PEOPLE // 10, PEOPLE), strict=True)
        ]
        growths = []
        for page in PAGES:
            loads = [
                [_load(x, page.format(middle=m)) for x, m in zip(clients, middles, strict=True)]
                for _ in range(LOADS)
            ]
            few, many = np.median(loads, axis=0)
            growths.append(many / few)
            print(
                f"{page:<66} {1e3 * few:6.1f} ms {1e3 * many:6.1f} ms  {many / few:.2f}", flush=True
            )
    return bool(max(growths) <= MOST_GROWTH)


def time_the_door(home: Path, film: Path) -> list[bool]:
    """Quiet and busy rounds alternate, since this machine's own pace drifts."""
    context, times = multiprocessing.get_context("spawn"), {False: [], True: []}
    camera = partial(FilmCamera, folder=film, frame_seconds=FRAME_SECONDS)
    with (
        open_home(home) as opened,
        with_camera(opened, camera) as bench,
        _console(home) as (group, address),
    ):
        bench.run_until(lambda: bench.daemon.knows_everyone)
        pictures = context.Value("i", lock=False)
        (users := context.Process(target=_use, args=(address, pictures), daemon=True)).start()
        for is_busy in (True, False) * ROUNDS:
            for end in (partial(os.killpg, group), partial(os.kill, users.pid)):
                end(signal.SIGCONT if is_busy else signal.SIGSTOP)
            began = time.monotonic()
            bench.run_until(lambda: time.monotonic() > began + VIEWER_SECONDS + 1)  # noqa: B023
            before = pictures.value
            times[is_busy] += [_visit(bench) for _ in range(VISITS)]
            assert not is_busy or pictures.value > before + VIEWERS, "the viewers saw nothing"
        exported = sum(each.stat().st_size for each in home.glob(".draft-*/*.csv"))
        assert exported, "no export was under way"
        users.kill()
    quiet, busy = (np.median(times[each], axis=0) for each in (False, True))
    print(f"Pictures that the viewers had: {pictures.value:,}; exported: {exported / 1e6:.0f} MB")
    for title, alone, beside in zip(("Hand at rest", "Last frame"), quiet, busy, strict=True):
        times_as_long = f"{beside / alone:.2f} times as long beside them"
        print(f"{title} to relay: {1e3 * alone:.1f} ms; {1e3 * beside:.1f} ms, {times_as_long}")
    return (busy / quiet <= MOST_SLOWING).tolist()


def _visit(bench: Bench) -> tuple[float, float]:
    from_rest = FRAME_SECONDS * frames_to_relay(bench, OWNERS_ID, FRAME_SECONDS)
    delivered = bench.daemon.lookout.decided_at + FRAME_SECONDS
    return from_rest, bench.panel.on_at[Output.RELAY] - delivered


def _use(address: str, pictures) -> None:
    """As browsers would. They would be on other machines, so they too give way to the door."""
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))

    def view(client: httpx.Client) -> None:
        while True:
            with suppress(httpx.TransportError):  # the console drops connections that were idle
                pictures.value += "data:image/jpeg" in client.get("/live").text
            time.sleep(POLL_SECONDS)

    with ThreadPoolExecutor(VIEWERS) as pool:
        for client in [_signed_in(address) for _ in range(VIEWERS)]:
            pool.submit(view, client)
        days = {"first": str(MONDAY), "last": str(MONDAY + timedelta(27))}
        client.post("/api/v1/exports", json=days).raise_for_status()


@contextmanager
def _console(home: Path) -> Iterator[tuple[int, str]]:
    """With the processor's policy that its unit gives it."""
    command = ["chrt", "--idle", "0", HANDGATE, "console", "run", "--port", "0", "--home", home]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            yield process.pid, process.stderr.readline().split()[-1]
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def _signed_in(address: str) -> httpx.Client:
    client = httpx.Client(base_url=address, timeout=None, trust_env=False)
    answer = client.post("/api/v1/session", json={"name": "timer", "password": PASSWORD})
    client.headers["X-CSRF-Token"] = answer.json()["csrf"]
    return client


def _load(client: httpx.Client, page: str) -> float:
    return client.get(page).raise_for_status().elapsed.total_seconds()


def _fill(home: Path, people: int) -> None:
    chance, syllables = random.Random(0), [a + b for a in "bdklmnrstv" for b in "aeiou"]

    def word() -> str:
        return "".join(chance.choices(syllables, k=3)).title()

    rows = (f"{number},{word()} {word()}\n" for number in range(people))
    home.with_suffix(".csv").write_text("id,name\n" + "".join(rows))
    seconds(["people", "import", home.with_suffix(".csv"), "--home", home])
    with open_home(home) as opened, opened.database.transaction():
        account = Account("timer", Role.ADMINISTRATOR, passwords.hashed("timer", PASSWORD))
        opened.accounts.add(account, Act("the benchmark", SystemClock().stamp()))
        for number, person in enumerate(opened.people):
            for share in [1.1] * 3 if number % 50 == 1 else [0.4]:
                opened.health.note_margin(person.uuid, share)
        for back, result in ((back, each) for back in range(365) for each in Result):
            opened.health.count(date.today() - timedelta(back), result, people)
    with closing(sqlite3.connect(home / DATABASE)) as database:
        database.executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-2000000")
        for day in (MONDAY + timedelta(n % 5, weeks=n // 5) for n in range(DAYS)):
            with database:
                for event in DAY:
                    values = dict(zip(("minute", "outcome", "name", "value"), event, strict=True))
                    database.execute(_EVERYONE, values | {"day": str(day)})
        (events,) = database.execute("SELECT max(sequence) FROM events").fetchone()
    print(f"A site of {people:,} people and {events:,} events", flush=True)


if __name__ == "__main__":
    sys.exit(not all(main()))
