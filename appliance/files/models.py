"""The trained models, as NumPy archives of plain arrays."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from appliance.errors import HandgateError
from appliance.files.text import read_bytes
from appliance.matching.matcher import Matcher
from appliance.vision import scheme
from appliance.vision.aam.model import Aam, Level, Profiles, ShapeModel

BUNDLED = Path(__file__).parent.parent / "models"
AAM, MATCHER = "aam.npz", "matcher.npz"
MAX_BYTES = 16 << 20
_LEVEL_ARRAYS = Level._fields[1:]
_MATCHER_VALUES = ("mean", "covariance", "revisit_covariance", "threshold")


def write_models(folder: Path, aam: Aam, matcher: Matcher) -> None:
    arrays: dict[str, Any] = {"levels": len(aam.levels), **aam.shape._asdict()}
    for number, level in enumerate(aam.levels):
        parts = level.profiles._asdict() | {name: getattr(level, name) for name in _LEVEL_ARRAYS}
        arrays |= {f"{number}.{name}": part for name, part in parts.items()}
    values: dict[str, Any] = {name: getattr(matcher, name) for name in _MATCHER_VALUES}
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / AAM, **arrays)
    np.savez_compressed(folder / MATCHER, names=scheme.NAMES, **values)


def read_aam(folder: Path = BUNDLED) -> Aam:
    with _archive(folder / AAM) as values:
        levels = (
            Level(
                Profiles(*(values[f"{number}.{name}"] for name in Profiles._fields)),
                *(values[f"{number}.{name}"] for name in _LEVEL_ARRAYS),
            )
            for number in range(values["levels"])
        )
        return Aam(ShapeModel(*(values[name] for name in ShapeModel._fields)), tuple(levels))


def read_matcher(folder: Path = BUNDLED) -> Matcher:
    with _archive(folder / MATCHER) as values:
        if tuple(values["names"]) != scheme.NAMES:
            raise HandgateError(f"{folder / MATCHER} is for other measurements: train it again")
        return Matcher(*(values[name] for name in _MATCHER_VALUES))


@contextmanager
def _archive(path: Path) -> Iterator[Mapping[str, Any]]:
    try:
        with np.load(io.BytesIO(read_bytes(path, MAX_BYTES))) as archive:
            yield {name: array if array.ndim else array.item() for name, array in archive.items()}
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise HandgateError(f"{path} is damaged: {error}") from error
