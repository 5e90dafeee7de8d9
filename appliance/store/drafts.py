"""Scratch room for what is as private as the terminal's own files."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.errors import HandgateError

SPARE_BYTES = 50 << 20  # so that a running terminal can still record
DRAFTS = ".draft-"


@contextmanager
def draft_folder(folder: Path, needed_bytes: int) -> Iterator[Path]:
    """Inside the terminal's folder: a plain copy must lie nowhere less private."""
    drop_abandoned_drafts(folder)
    if shutil.disk_usage(folder).free < needed_bytes + SPARE_BYTES:
        raise HandgateError(f"{folder} needs {(needed_bytes + SPARE_BYTES) >> 20:,} MB free")
    with TemporaryDirectory(prefix=DRAFTS, dir=folder) as name, _held(Path(name)):
        yield Path(name)


def drop_abandoned_drafts(folder: Path) -> None:
    """One that a power cut has left would keep templates that are destroyed later."""
    for left in folder.glob(f"{DRAFTS}*"):
        with suppress(OSError):
            if any(left.iterdir()):  # or else its maker may be about to hold it
                with _held(left):
                    shutil.rmtree(left)


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
