"""Files that only their owner can read, and that a power cut leaves either old or new."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

from appliance.errors import HandgateError


def write_private(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}-", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                put_in_place(Path(draft.name), path)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise HandgateError(f"cannot write {path}: {error.strerror}") from error


def put_in_place(draft: Path, path: Path) -> None:
    """What root writes goes to the folder's owner, or the service could not read it."""
    folder = path.parent.stat()
    if os.geteuid() == 0 and draft.stat().st_uid != folder.st_uid:
        os.chown(draft, folder.st_uid, folder.st_gid, follow_symlinks=False)
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def why_unwritable(folder: Path) -> str | None:
    """Only a write can tell: a card that has failed may still be mounted as writable."""
    try:
        with TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"?")
    except OSError as error:
        return error.strerror
    return None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
