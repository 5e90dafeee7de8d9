"""Shares a batch among the cores, and keeps its order."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from multiprocessing.connection import Connection
from typing import TypeVar

from appliance.errors import HandgateError

MOST_PROCESSES = 8
LEAST_EACH = 8  # items, to be worth a process

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_every_core(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The first item is done here, so that the forks inherit whatever it had to load.

    Each fork takes every nth item, and waits when its pipe is full. Threads would gain half as
    much, and the standard pools hang if a worker or its parent is killed.
    """
    count = min(len(os.sched_getaffinity(0)), MOST_PROCESSES, len(items) // LEAST_EACH)
    if count < 2:
        yield from map(work, items)
        return
    first = work(items[0])
    context, pipes = multiprocessing.get_context("fork"), []
    with ExitStack() as stack:
        for number in range(count):
            pipe, far_end = context.Pipe(duplex=False)
            pipes.append(stack.enter_context(pipe))
            share = map(work, items[1 + number :: count])
            with far_end:
                context.Process(target=_send, args=(share, far_end, pipes), daemon=True).start()
        yield first
        for pipe in islice(cycle(pipes), len(items) - 1):
            try:
                yield pipe.recv()
            except EOFError as error:
                raise HandgateError("a worker process ended early") from error


def _send(results: Iterator[object], pipe: Connection, parents_ends: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    for each in parents_ends:
        each.close()
    with suppress(BrokenPipeError):  # the parent has gone
        for result in results:
            pipe.send(result)
