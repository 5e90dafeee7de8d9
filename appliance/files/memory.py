"""A cap on the memory that reading one file may take. A small file can unpack to gigabytes."""

import resource
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from appliance.errors import HandgateError

MAX_BYTES = 400 << 20  # which a 1 GB Pi can spare beside its terminal
# Python can spin for ever if a small allocation fails, so the kernel stops only large ones.
LOOK_SECONDS, SPARE_BYTES = 0.02, 40 << 20


@contextmanager
def capped(path: Path) -> Iterator[None]:
    """The cap is the whole process's, so this is for commands and jobs: not for a server."""
    most = _data_bytes() + MAX_BYTES

    def look(*_: object) -> None:
        if _data_bytes() > most:
            signal.setitimer(signal.ITIMER_PROF, 0)
            raise MemoryError

    try:
        with ExitStack() as stack:
            before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            if soft == resource.RLIM_INFINITY or most + SPARE_BYTES < soft:
                stack.callback(resource.setrlimit, resource.RLIMIT_DATA, before)
                resource.setrlimit(resource.RLIMIT_DATA, (most + SPARE_BYTES, hard))
            if threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, signal.SIGPROF, signal.SIG_IGN)
                stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
                signal.signal(signal.SIGPROF, look)
                signal.setitimer(signal.ITIMER_PROF, LOOK_SECONDS, LOOK_SECONDS)
            yield
    except MemoryError as error:
        raise HandgateError(
            f"{path} takes over {MAX_BYTES >> 20} MB of memory to read: split it"
        ) from error


def _data_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
