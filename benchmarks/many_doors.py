"""A site's costs against its size and its backlog, on real PostgreSQL.

Two terminals are whole. The rest make the same calls on their own connections, and open all that
they fetch, but store nothing: 200 copies of 50,000 people would fill the disk.
"""

import multiprocessing
import random
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

from commands import HANDGATE, seconds

from appliance.access.records import Act, Outcome, Record
from appliance.access.settings import Settings
from appliance.hardware.clock import SystemClock
from appliance.links.door import DoorNews
from appliance.links.service import POLL_SECONDS
from appliance.links.settings import Remote, SiteSettings
from appliance.links.site import directory, journals
from appliance.links.site.administration import add_terminal
from appliance.links.site.connection import connected
from appliance.links.site.joining import site_settings
from appliance.links.site.server import server_of
from appliance.links.site.session import REPORT_SECONDS, site_session
from appliance.simulator.reference import reference_rig
from appliance.speed.site import make_site
from appliance.store.home import DATABASE, Home, create_home, open_home
from appliance.store.journal import stamp_columns
from tests.site.servers import Postgres, Wire, running_postgres

SIZES = ((2, 500), (20, 5000), (200, 50_000))  # terminals, and people
BACKLOGS = (2000, 20_000, 200_000)  # events
RUSH_A_SECOND = 28  # 50,000 people in half an hour
IDLE_TURNS, REMOVALS = 2000, 20
MOST_RATIO, MOST_SECONDS = 1.25, 2.0
_CLOCK = SystemClock()


class Site:
    def __init__(self, folder: Path, postgres: Postgres, terminals: int, people: int) -> None:
        self.postgres, self.database, self.people = postgres, postgres.new_database(), people
        self.first, self.second, self.title = folder / "a", folder / "b", f"{terminals} terminals"
        address, key = postgres.address(self.database), ("--key-file", folder / "site.key")
        make_site(self.first, reference_rig(), people)
        create_home(self.second, Settings(timezone="UTC"), reference_rig())
        seconds(["site", "init", address, *key])
        self.joins = [
            seconds(["site", "join", address, "--name", home.name, *key, "--home", home])
            for home in (self.first, self.second)
        ]
        with open_home(self.second) as home:
            self.settings, self.uuids = site_settings(home), [each.uuid for each in home.people]
            assert home.people.counts() == (people, people)
        with connected(Remote(address=address, secret="")) as owner:
            logins = {f"door-{n}": add_terminal(owner, f"door-{n}") for n in range(terminals - 2)}
        self.others = {
            door: self.settings.model_copy(
                update={"address": f"{self.settings.address} user={role}", "secret": password}
            )
            for door, (role, password) in logins.items()
        }
        print(
            f"{people:,} people are sent in {self.joins[0]:.1f} s, and fetched in"
            f" {self.joins[1]:.1f} s",
            flush=True,
        )

    def sizes(self) -> tuple[int, int]:
        """Of the server's tables, and of a terminal's database."""
        query = "SELECT pg_database_size(current_database())"
        return self.postgres.sql(self.database, query)[0][0], (
            self.second / DATABASE
        ).stat().st_size


def main() -> list[bool]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(dir="/var/tmp")))
        postgres = stack.enter_context(running_postgres(max_connections=250))
        sites = [Site(folder / str(size[0]), postgres, *size) for size in SIZES]
        met = [_idle(sites)]
        for role, name in enumerate(("sending", "fetching")):
            met.append(_is_level(f"{name} a person", [x.joins[role] / x.people for x in sites[1:]]))
        return [*met, *_rush(sites[-1]), *_catching_up(sites[-1])]


def _is_level(what: str, costs: list[float]) -> bool:
    ratio = costs[-1] / min(costs)
    listed = ", ".join(f"{1e6 * each:,.0f}" for each in costs)
    print(f"{what}: {listed} µs; the last is {ratio:.2f} times the least", flush=True)
    return ratio <= MOST_RATIO


def _idle(sites: list[Site]) -> bool:
    """The sites take turns, so that each meets the same noise."""
    with ExitStack() as stack:
        sessions = [stack.enter_context(_session(each.second, each.settings)) for each in sites]
        times = [[_timed(each.turn) for each in sessions] for _ in range(IDLE_TURNS)]
    for site in sites:
        with closing(Wire(site.postgres.port)) as wire:
            address = f"{site.settings.address} port={wire.port}"
            with _session(
                site.second, site.settings.model_copy(update={"address": address})
            ) as own:
                before = wire.carried
                for _ in range(100):
                    own.turn()
                print(f"an idle sync among {site.title}: {(wire.carried - before) / 100:.0f} bytes")
    return _is_level("an idle sync", [median(each) for each in zip(*times, strict=True)])


@contextmanager
def _session(folder: Path, settings: SiteSettings) -> Iterator:
    with open_home(folder) as home, site_session(home, settings) as session:
        session.finish()
        for _ in range(10):  # by which its statement has been prepared
            session.turn()
        yield session


def _rush(site: Site) -> list[bool]:
    """A removal, from its commit at one whole terminal to the other's and to all the rest."""
    context, waits = multiprocessing.get_context("spawn"), []
    heard = context.Queue()
    crowd = context.Process(target=_crowd, args=(site.others, site.uuids, heard))
    with ExitStack() as stack:
        crowd.start()
        stack.callback(crowd.terminate)
        for folder in (site.first, site.second):
            links = stack.enter_context(
                subprocess.Popen([HANDGATE, "links", "run", "--home", folder])
            )
            stack.callback(links.terminate)
        first, second = (stack.enter_context(open_home(x)) for x in (site.first, site.second))
        for _ in site.others:
            heard.get(timeout=120)
        time.sleep(5)
        start, before = time.monotonic(), second.journal.newest()
        for uuid in site.uuids[:REMOVALS]:
            time.sleep(random.uniform(1, 2))
            first.people.remove(uuid, Act("the benchmark", _CLOCK.stamp()))
            began = time.monotonic()
            while second.people.with_uuid(uuid):
                time.sleep(0.005)
            whole = time.monotonic()
            waits.append(max(whole, *(heard.get(timeout=60) for _ in site.others)) - began)
        rate = (second.journal.newest() - before) / (time.monotonic() - start)
    print(
        f"a removal reaches all of {site.title} in {median(waits):.2f} s, and at worst"
        f" {max(waits):.2f} s, among {rate:.0f} events a second",
        flush=True,
    )
    return [max(waits) < MOST_SECONDS]


def _crowd(doors: dict[str, SiteSettings], people: list[str], heard: multiprocessing.Queue) -> None:
    def simulate(door: str) -> None:
        with server_of(doors[door]) as server:
            last, punch_at, report_at = server.head(), time.monotonic(), 0.0
            heard.put(0)
            while not time.sleep(POLL_SECONDS):
                head = server.head(last.mark, last.token)
                if head.records > last.records:
                    fetched = server.records(last.records, head.records, directory.BATCH)
                    for _ in (x for x in fetched if directory.read_record(x.body).state.grade):
                        heard.put(time.monotonic())
                if head.events > last.events:
                    assert all(each.body for each in server.events(last.events, head.events))
                while time.monotonic() >= punch_at:
                    server.add_events(_punches(door, people, 1))
                    punch_at += random.expovariate(RUSH_A_SECOND / len(doors))
                if time.monotonic() >= report_at:
                    server.report(door, True, DoorNews(running=True))
                    report_at = time.monotonic() + REPORT_SECONDS
                last = head

    for door in doors:
        Thread(target=simulate, args=(door,)).start()
    signal.pause()


def _punches(door: str, people: list[str], count: int) -> dict[str, bytes]:
    run, when = secrets.token_hex(8), stamp_columns(_CLOCK.stamp())
    return {
        f"{run}-{number:010}-{secrets.token_hex(4)}": journals.event_body(door, when, record)
        for number, record in enumerate(_records(people, count))
    }


def _records(people: list[str], count: int) -> Iterator[Record]:
    details = {"with": "ID", "distance": 11.482, "threshold": 17.031, "direction": "in"}
    return (Record(Outcome.PUNCH, each, details) for each in random.choices(people, k=count))


def _catching_up(site: Site) -> list[bool]:
    costs: dict[str, list[float]] = {"sending": [], "fetching": []}
    with open_home(site.first) as first, open_home(site.second) as second:
        with (
            _session(site.first, site_settings(first)) as sender,
            _session(site.second, site.settings) as fetcher,
        ):
            sizes = site.sizes()
            for backlog in BACKLOGS:
                first.journal.extend(_records(site.uuids, backlog), _CLOCK.stamp())
                before = second.journal.newest()
                costs["sending"].append(_timed(sender.finish) / backlog)
                costs["fetching"].append(_timed(fetcher.finish) / backlog)
                assert second.journal.newest() - before == backlog
            grown = [(b - a) / sum(BACKLOGS) for a, b in zip(sizes, site.sizes(), strict=True)]
            print(f"people take {sizes[0] >> 20} MB on the server, {sizes[1] >> 20} MB at a door")
            print(f"an event takes {grown[0]:.0f} bytes on the server, {grown[1]:.0f} at a door")
            first.journal.extend(_records(site.uuids, BACKLOGS[1]), _CLOCK.stamp())
            sender.finish()
        _door_while_catching_up(second, BACKLOGS[1])
    return [_is_level(f"{name} an event", each) for name, each in costs.items()]


def _door_while_catching_up(home: Home, backlog: int) -> None:
    waits, record = [], Record(Outcome.EXIT_REQUEST)
    with subprocess.Popen([HANDGATE, "site", "sync", "--home", home.folder]) as sync:
        while sync.poll() is None:
            time.sleep(random.uniform(0, 0.1))
            waits.append(_timed(lambda: home.journal.append(record, _CLOCK.stamp())))
    print(
        f"while {backlog:,} events arrive, the door records in {1000 * median(waits):.0f} ms,"
        f" and at worst {1000 * max(waits):.0f} ms, of {len(waits)}"
    )


def _timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


if __name__ == "__main__":
    sys.exit(not all(main()))
