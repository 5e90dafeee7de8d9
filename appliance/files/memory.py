"""A cap on the memory that reading one file may take. A small file can unpack to gigabytes."""

import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.errors import HandgateError

MAX_BYTES = 400 << 20  # which a 1 GB Pi can spare beside its terminal


@contextmanager
def capped(path: Path) -> Iterator[None]:
    """The cap is the whole process's, so this is for commands and jobs: not for a server."""
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    pages = int(Path("/proc/self/statm").read_text().split()[5])
    most = pages * resource.getpagesize() + MAX_BYTES
    if soft == resource.RLIM_INFINITY or most < soft:
        resource.setrlimit(resource.RLIMIT_DATA, (most, hard))
    try:
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, before)
    except MemoryError as error:
        raise HandgateError(
            f"{path} takes over {MAX_BYTES >> 20} MB of memory to read: split it"
        ) from error
