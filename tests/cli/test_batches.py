import multiprocessing
import os
import signal

import pytest

from appliance.cli.batches import on_every_core
from appliance.errors import HandgateError


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})


@pytest.mark.parametrize(("count", "processes"), [(0, 0), (15, 1), (16, 3), (101, 4)])
def test_results_keep_their_order(count, processes):
    results = [*on_every_core(lambda item: (item, os.getpid()), range(count))]
    assert [item for item, _ in results] == [*range(count)]
    assert len({pid for _, pid in results}) == processes


def test_a_worker_that_dies_is_an_error_and_not_a_gap():
    def work(item):
        return os.kill(os.getpid(), signal.SIGKILL) if item == 40 else item

    results = []
    with pytest.raises(HandgateError, match="ended early"):
        results.extend(on_every_core(work, range(100)))
    assert results == [*range(40)]


def test_workers_end_when_nobody_reads_on():
    results = on_every_core(lambda _: bytes(1 << 20), range(100))
    next(results)
    workers = multiprocessing.active_children()
    results.close()
    for worker in workers:
        worker.join(30)
    assert [worker.exitcode for worker in workers] == [0, 0, 0]
