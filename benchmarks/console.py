"""The console's pages against the size of a site, and what a busy console costs the door."""

import multiprocessing
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import sites
from serving import load, served_console, signed_in, simulated_terminal

from appliance.daemon.lookout import VIEWER_SECONDS
from appliance.simulator.bench import Bench, with_camera
from appliance.simulator.camera import FRAME_SECONDS
from appliance.simulator.film import FilmCamera
from appliance.speed.site import films_reader, owners_film, owners_template
from appliance.speed.visits import OWNERS_ID, frames_to_relay
from appliance.store.home import open_home
from appliance.terminal.outputs import Output

PEOPLE, WEEKS = 100_000, 4  # with five events each working day, ten million
MOST_GROWTH, MOST_SLOWING = 1.2, 1.1
LOADS, ROUNDS, VISITS, VIEWERS, POLL_SECONDS = 21, 8, 12, 5, 0.2
MONDAY = date.today() - timedelta(date.today().weekday() + 28)
WEEK = f"period={MONDAY + timedelta(14)}"
PAGES = (
    *("/", "/live", "/people", "/people?search=ka", "/people?after={middle}", "/people/7"),
    *("/events", "/events?kind=Alarms", "/events?person=7", f"/events?kind=Visits&day={MONDAY}"),
    *(f"/timesheets?{WEEK}", f"/timesheets?{WEEK}&only_exceptions=1&after={{middle}}"),
    *(f"/timesheets/7?{WEEK}", "/health", "/schedules", "/backup", "/metrics"),
)


def main() -> list[bool]:
    with TemporaryDirectory(dir="/var/tmp") as name:
        small, large = make_sites(Path(name))
        return [compare_pages(small, large), *time_the_door(large, Path(name))]


def make_sites(scratch: Path) -> tuple[Path, Path]:
    reader = films_reader()
    (film := owners_film()).save(scratch)
    owner = owners_template(reader, film)
    for people in (PEOPLE // 10, PEOPLE):
        sites.staff(home := scratch / str(people), people, owner, reader.rig)
        events = sites.work(home, sites.weekdays(MONDAY, WEEKS), sites.WHOLE_DAY, slips=True)
        print(f"A site of {people:,} people and {events:,} events", flush=True)
    return scratch / str(PEOPLE // 10), scratch / str(PEOPLE)


def compare_pages(small: Path, large: Path) -> bool:
    with ExitStack() as stack:
        clients = []
        for home in (small, large):
            stack.enter_context(simulated_terminal(home))
            clients.append(signed_in(stack.enter_context(served_console(home))[1]))
        time.sleep(20)  # for both terminals to read their galleries
        middles = [
            x.get(f"/api/v1/people/{n // 2}").json()["uuid"]
            for x, n in zip(clients, (PEOPLE // 10, PEOPLE), strict=True)
        ]
        growths = []
        for page in PAGES:
            loads = [
                [load(x, page.format(middle=m)) for x, m in zip(clients, middles, strict=True)]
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
        served_console(home) as (group, address),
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
        for client in [signed_in(address) for _ in range(VIEWERS)]:
            pool.submit(view, client)
        days = {"first": str(MONDAY), "last": str(MONDAY + timedelta(27))}
        client.post("/api/v1/exports", json=days).raise_for_status()


if __name__ == "__main__":
    sys.exit(not all(main()))
