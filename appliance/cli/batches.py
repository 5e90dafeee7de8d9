"""Reads many photographs on every core, and keeps their order."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

import cv2

from appliance.files.vision_models import read_reader
from appliance.geometry.rig import Rig
from appliance.vision.reader import HandReader

MOST_THREADS = 4  # Python's own share of the work leaves nothing for more
LEAST_EACH = 8  # items, to be worth a thread
AHEAD = 4  # results that wait to be taken, for each thread

Item = TypeVar("Item")
Result = TypeVar("Result")


def read_each(
    rig: Rig, items: Sequence[Item], work: Callable[[HandReader, Item], Result]
) -> Iterator[Result]:
    """Threads will do: decoding, the network and the kernels all release the interpreter's lock."""
    cv2.setNumThreads(1)
    threads = max(1, min(len(os.sched_getaffinity(0)), MOST_THREADS, len(items) // LEAST_EACH))
    readers: SimpleQueue[HandReader] = SimpleQueue()  # a network serves one thread at a time
    for _ in range(threads):
        readers.put(read_reader(rig))

    def with_a_reader(item: Item) -> Result:
        reader = readers.get()
        try:
            return work(reader, item)
        finally:
            readers.put(reader)

    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(with_a_reader, item))
            if len(waiting) > AHEAD * threads:
                yield waiting.popleft().result()
        yield from map(Future.result, waiting)
