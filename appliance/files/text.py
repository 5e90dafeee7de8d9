"""Whole files: read with a limit on their size, and with plain errors."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from appliance.errors import HandgateError

MAX_PHOTO_BYTES = 64 << 20


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        # Opening a named pipe would otherwise wait for ever, if nothing writes to it.
        with open(path, "rb", opener=lambda x, how: os.open(x, how | os.O_NONBLOCK)) as file:
            os.set_blocking(file.fileno(), True)
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise HandgateError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise HandgateError(f"cannot read {str(path)!r}: {error}") from error
    if len(content) > max_bytes:
        raise HandgateError(f"{path} is larger than the limit of {max_bytes >> 20} MB")
    return content


def read_text(path: Path, max_bytes: int) -> str:
    try:
        return read_bytes(path, max_bytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise HandgateError(
            f"{path} is not UTF-8 text: save it as UTF-8 (in Excel, CSV UTF-8)"
        ) from error


def lines_of(text: str) -> Iterator[str]:
    """With their ends. `StringIO` would copy the whole, at four bytes a character."""
    return (line[0] for line in re.finditer(r".+\n?|\n", text))


def write_bytes(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise HandgateError(f"cannot write {path}: {error.strerror}") from error
