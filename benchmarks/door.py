"""The daemon's own targets, at a small site and a huge one, and on a slower processor."""

import os
from pathlib import Path

from appliance.speed.report import rows
from appliance.speed.unit import time_unit

SCRATCH = Path("/var/tmp")  # on a disk, so that a commit is real
SLOWNESS = 10


def main() -> list[bool]:
    met = []
    for people in (10, 100_000):
        table = [*rows(time_unit(people, SCRATCH, say=lambda _: None))]
        print(f"The daemon, with {people:,} people:", *table, sep="\n  ", flush=True)
        met += [not row.is_missed for row in table]
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    table = [*rows(time_unit(10, SCRATCH, say=lambda _: None))]
    os.sched_setaffinity(0, cores)
    print("With both of its processes on one core, where no target is held:", *table, sep="\n  ")
    slower = time_unit(10, SCRATCH, lambda _: None, SLOWNESS)
    table = [row for row in rows(slower) if row.unit == "frames"]
    *latencies, backlog = table
    print(
        f"{SLOWNESS} times slower:",
        *(row._replace(most=None) for row in latencies),
        backlog,
        sep="\n  ",
    )
    return [*met, not backlog.is_missed]
