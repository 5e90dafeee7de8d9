"""Vision's models. Importing this imports vision; `models.py` does not."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from appliance.errors import HandgateError
from appliance.files.models import (
    AAM,
    BUNDLED,
    CHECKSUMS,
    LOCATOR,
    MATCHER,
    MAX_BYTES,
    TRAINED_ON,
    archive,
    checksum_line,
    digest,
    matcher_bytes,
    read_model,
)
from appliance.files.text import read_text
from appliance.geometry.rig import Rig
from appliance.matching.matcher import MatcherModel
from appliance.vision.aam.model import Aam, Level, Profiles, ShapeModel, Simultaneous
from appliance.vision.locator import Locator
from appliance.vision.reader import HandReader

_LEVEL_ARRAYS = Level._fields[1:]


def write_models(
    folder: Path, locator: bytes, aam: Aam, matcher: MatcherModel, photos: Iterable[Path]
) -> None:
    arrays: dict[str, Any] = {"levels": len(aam.levels), **aam.shape._asdict()}
    arrays |= aam.simultaneous._asdict()
    for number, level in enumerate(aam.levels):
        parts = level.profiles._asdict() | {name: getattr(level, name) for name in _LEVEL_ARRAYS}
        arrays |= {f"{number}.{name}": part for name, part in parts.items()}
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / AAM, **arrays)
    (folder / LOCATOR).write_bytes(locator)
    (folder / MATCHER).write_bytes(matcher_bytes(matcher))
    lines = (checksum_line(x, (folder / x).read_bytes()) for x in (AAM, LOCATOR, MATCHER))
    (folder / CHECKSUMS).write_bytes(b"\n".join(lines) + b"\n")
    (folder / TRAINED_ON).write_text("".join(sorted(f"{digest(path)}\n" for path in photos)))


def read_reader(rig: Rig, folder: Path = BUNDLED) -> HandReader:
    return HandReader(rig, read_aam(folder), read_locator(folder))


def read_locator(folder: Path = BUNDLED) -> Locator:
    try:
        return Locator(read_model(folder / LOCATOR))
    except (RuntimeError, ValueError) as error:
        raise HandgateError(f"{folder / LOCATOR} is damaged: {error}") from error


def was_trained_on(photos: Iterable[Path], folder: Path = BUNDLED) -> bool:
    """Whether any of these very files went into the models."""
    known = set(read_text(folder / TRAINED_ON, MAX_BYTES).split())
    return any(digest(path) in known for path in photos)


def read_aam(folder: Path = BUNDLED) -> Aam:
    with archive(read_model(folder / AAM), folder / AAM) as values:
        levels = (
            Level(
                Profiles(*(values[f"{number}.{name}"] for name in Profiles._fields)),
                *(values[f"{number}.{name}"] for name in _LEVEL_ARRAYS),
            )
            for number in range(values["levels"])
        )
        shape = ShapeModel(*(values[name] for name in ShapeModel._fields))
        simultaneous = Simultaneous(*(values[name] for name in Simultaneous._fields))
        return Aam(shape, tuple(levels), simultaneous)
