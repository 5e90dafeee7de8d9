"""The trained models, as NumPy archives of plain arrays."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any

import numpy as np

from appliance.errors import HandgateError
from appliance.files.photos import MAX_BYTES as MAX_PHOTO_BYTES
from appliance.files.text import read_bytes, read_text
from appliance.matching.matcher import Gate, MatcherModel
from appliance.matching.weights import Weights
from appliance.vision import scheme
from appliance.vision.aam.model import Aam, Level, Profiles, ShapeModel, Simultaneous
from appliance.vision.locator import Locator
from appliance.vision.reader import HandReader
from appliance.vision.rig import Rig

BUNDLED = Path(__file__).parent.parent / "models"
LOCATOR, AAM, MATCHER = "locator.tflite", "aam.npz", "matcher.npz"
TRAINED_ON = "trained-on.txt"  # a short digest of each photograph
MAX_BYTES = 16 << 20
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
    (folder / TRAINED_ON).write_text("".join(sorted(f"{_digest(path)}\n" for path in photos)))


def read_reader(rig: Rig, folder: Path = BUNDLED) -> HandReader:
    return HandReader(rig, read_aam(folder), read_locator(folder))


def read_locator(folder: Path = BUNDLED) -> Locator:
    try:
        return Locator(read_bytes(folder / LOCATOR, MAX_BYTES))
    except (RuntimeError, ValueError) as error:
        raise HandgateError(f"{folder / LOCATOR} is damaged: {error}") from error


def vision_digest() -> str:
    """Names the bundled models that measure. Others would measure a little differently."""
    return _digest(BUNDLED / LOCATOR) + _digest(BUNDLED / AAM)


def was_trained_on(photos: Iterable[Path], folder: Path = BUNDLED) -> bool:
    """Whether any of these very files went into the models."""
    known = set(read_text(folder / TRAINED_ON, MAX_BYTES).split())
    return any(_digest(path) in known for path in photos)


def read_aam(folder: Path = BUNDLED) -> Aam:
    with _archive(read_bytes(folder / AAM, MAX_BYTES), folder / AAM) as values:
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


def read_matcher(folder: Path = BUNDLED) -> MatcherModel:
    if model := matcher_from(read_bytes(folder / MATCHER, MAX_BYTES), folder / MATCHER):
        return model
    raise HandgateError(f"{folder / MATCHER} is for other measurements: train it again")


def matcher_bytes(model: MatcherModel) -> bytes:
    values: dict[str, Any] = {"scheme": scheme.VERSION, "names": scheme.NAMES, "rig": model.rig}
    values |= {"fitted": astuple(model.fitted), "cautious": astuple(model.cautious)}
    np.savez_compressed(content := io.BytesIO(), **values, **asdict(model.weights))
    return content.getvalue()


def matcher_from(content: bytes, source: object) -> MatcherModel | None:
    """None if it is for another scheme of measurements."""
    with _archive(content, source) as values:
        if (values["scheme"], tuple(values["names"])) != (scheme.VERSION, scheme.NAMES):
            return None
        weights = Weights(*(values[field.name] for field in fields(Weights)))
        gates = (Gate(*values[name].tolist()) for name in ("fitted", "cautious"))
        return MatcherModel(weights, values["rig"], *gates)


@contextmanager
def _archive(content: bytes, source: object) -> Iterator[Mapping[str, Any]]:
    try:
        with np.load(io.BytesIO(content)) as archive:
            yield {name: array if array.ndim else array.item() for name, array in archive.items()}
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise HandgateError(f"{source} is damaged: {error}") from error


def _digest(path: Path) -> str:
    return hashlib.sha256(read_bytes(path, MAX_PHOTO_BYTES)).hexdigest()[:12]
