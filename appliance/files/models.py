"""The trained models, as NumPy archives of plain arrays."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any

import numpy as np

from appliance.errors import HandgateError
from appliance.files.text import MAX_PHOTO_BYTES, read_bytes
from appliance.geometry import scheme
from appliance.matching.matcher import Gate, MatcherModel
from appliance.matching.weights import Weights

BUNDLED = Path(__file__).parent.parent / "models"
LOCATOR, AAM, MATCHER = "locator.tflite", "aam.npz", "matcher.npz"
TRAINED_ON = "trained-on.txt"  # a short digest of each photograph
CHECKSUMS = "SHA256SUMS"  # a TFLite model has none of its own, and would run with wrong weights
MAX_BYTES = 16 << 20


def vision_digest() -> str:
    """Names the bundled models that measure. Others would measure a little differently."""
    return digest(BUNDLED / LOCATOR) + digest(BUNDLED / AAM)


def read_model(path: Path) -> bytes:
    content = read_bytes(path, MAX_BYTES)
    if checksum_line(path.name, content) not in read_bytes(path.with_name(CHECKSUMS), MAX_BYTES):
        raise HandgateError(f"{path} is damaged: install Handgate, or train the models, again")
    return content


def check_models() -> None:
    for name in (LOCATOR, AAM, MATCHER):
        read_model(BUNDLED / name)


def checksum_line(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()


def read_matcher(folder: Path = BUNDLED) -> MatcherModel:
    if model := matcher_from(read_model(folder / MATCHER), folder / MATCHER):
        return model
    raise HandgateError(f"{folder / MATCHER} is for other measurements: train it again")


def matcher_bytes(model: MatcherModel) -> bytes:
    values: dict[str, Any] = {"scheme": scheme.VERSION, "names": scheme.NAMES, "rig": model.rig}
    values |= {"fitted": astuple(model.fitted), "cautious": astuple(model.cautious)}
    np.savez_compressed(content := io.BytesIO(), **values, **asdict(model.weights))
    return content.getvalue()


def matcher_from(content: bytes, source: object) -> MatcherModel | None:
    """None if it is for another scheme of measurements."""
    with archive(content, source) as values:
        if (values["scheme"], tuple(values["names"])) != (scheme.VERSION, scheme.NAMES):
            return None
        weights = Weights(*(values[field.name] for field in fields(Weights)))
        gates = (Gate(*values[name].tolist()) for name in ("fitted", "cautious"))
        return MatcherModel(weights, values["rig"], *gates)


@contextmanager
def archive(content: bytes, source: object) -> Iterator[Mapping[str, Any]]:
    try:
        with np.load(io.BytesIO(content)) as arrays:
            yield {name: array if array.ndim else array.item() for name, array in arrays.items()}
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise HandgateError(f"{source} is damaged: {error}") from error


def digest(path: Path) -> str:
    return hashlib.sha256(read_bytes(path, MAX_PHOTO_BYTES)).hexdigest()[:12]
