"""One `handgate run` serves a year of visits, on a clock that skips from each to the next."""

import random
import time
from collections import Counter
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

from appliance.access.records import Outcome
from appliance.store.home import open_home
from appliance.terminal.prompts import Prompt
from tests.soak.outside import SEED, WIRED, Pi
from tests.soak.stills import PEOPLE
from tests.soak.visitors import visit

VISITS, STRETCHES = 100_000, 10
APART_SECONDS = 315
BARE = {"reader": None, "lamp": False}
MOST_GROWTH_KB, MOST_SLOWING = 4096, 1.3


class Stretch(NamedTuple):
    resident_kb: int
    descriptors: int
    quick_ms: float  # the first decile, which other work on the machine moves least
    median_ms: float


def visits(pi, terminal, count, chance, answers):
    for number in range(count):
        person, kind = chance.choice(PEOPLE), chance.random()
        typed_id = chance.randrange(1000, 10**6) if kind < 0.1 else person
        punch = chance.choice(("in", "out")) if kind > 0.9 else None
        began = time.perf_counter()
        answers[visit(pi, terminal, typed_id, person, punch, number)] += 1
        yield 1000 * (time.perf_counter() - began)
        pi.dials.skipped += APART_SECONDS
        if number % 500 == 0:
            time.sleep(0.1)  # for a self-check


def resources(pids):
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    resident = sum(int(each.partition("RssAnon:")[2].split()[0]) for each in statuses)
    return resident, sum(len([*Path(f"/proc/{pid}/fd").iterdir()]) for pid in pids)


def test_memory_descriptors_and_decision_time_stay_flat(studio, note):
    answers, stretches, chance = Counter(), [], random.Random(SEED)
    with TemporaryDirectory(dir="/dev/shm") as folder:  # a disk's syncs would take the whole run
        pi = Pi(Path(folder, "pi"), Path(folder, "home"), studio, WIRED.model_copy(update=BARE))
        pi.dials.is_hurried = True
        with pi.ready() as terminal:
            family = terminal.family()
            for _ in range(STRETCHES):
                deciles = quantiles(
                    visits(pi, terminal, VISITS // STRETCHES, chance, answers), n=10
                )
                stretches.append(Stretch(*resources(family), deciles[0], deciles[4]))
            assert terminal.family() == family
        with open_home(pi.home) as home:
            recorded = Counter(each.record.outcome for each in home.journal.entries())
    for name, values in zip(Stretch._fields, zip(*stretches, strict=True), strict=True):
        note(
            f"{name}, by tenths", " ".join(f"{each:.6g}" for each in (round(x, 1) for x in values))
        )
    punches = answers.pop(Prompt.PUNCHED_IN), answers.pop(Prompt.PUNCHED_OUT)
    assert (recorded[Outcome.PUNCH], recorded[Outcome.FAULT]) == (sum(punches), 0)
    assert answers == {
        Prompt.ACCEPTED: recorded[Outcome.ACCEPTED] - punches[0],
        Prompt.REJECTED: recorded[Outcome.REJECTED],
    }
    assert 0.9 * recorded[Outcome.ACCEPTED] < pi.dials.pulses <= recorded[Outcome.ACCEPTED]
    early, late = stretches[:3], stretches[-3:]
    assert stretches[-1].resident_kb - stretches[0].resident_kb < MOST_GROWTH_KB
    assert len({each.descriptors for each in stretches}) == 1
    assert min(x.median_ms for x in late) < MOST_SLOWING * min(x.median_ms for x in early)
    assert min(x.quick_ms for x in late) < MOST_SLOWING * min(x.quick_ms for x in early)
