"""Scratch room for what is as private as the terminal's own files."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.errors import HandgateError

SPARE_BYTES = 50 << 20  # so that a running terminal can still record
DRAFTS, ABANDONED_SECONDS = ".draft-", 6 * 3600


@contextmanager
def draft_folder(folder: Path, needed_bytes: int) -> Iterator[Path]:
    """Inside the terminal's folder: a plain copy must lie nowhere less private."""
    for left in folder.glob(f"{DRAFTS}*"):  # by a power cut
        if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
            shutil.rmtree(left)
    if shutil.disk_usage(folder).free < needed_bytes + SPARE_BYTES:
        raise HandgateError(f"{folder} needs {(needed_bytes + SPARE_BYTES) >> 20:,} MB free")
    with TemporaryDirectory(prefix=DRAFTS, dir=folder) as name:
        yield Path(name)
