"""What the commands that read photographs share."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from appliance.cli.batches import on_every_core
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.files.photos import read_frame
from appliance.files.vision_models import read_reader
from appliance.geometry.arrays import Floats
from appliance.geometry.reading import Reading
from appliance.geometry.rig import Rig
from appliance.vision.reader import HandReader
from appliance.vision.runtime import prepare_process

MOST_ENROLMENT_PHOTOS = 100


def measure_or_explain(rig: Rig, paths: Iterable[Path]) -> dict[Path, Floats]:
    """Each photograph that can be measured, read once; of the others, it says why not."""
    distinct = [*dict.fromkeys(paths)]
    measured: dict[Path, Floats] = {}
    for path, reading in zip(distinct, read_each(rig, distinct), strict=True):
        if isinstance(reading, HandgateError):
            say(f"handgate: {reading}")
        elif reading.millimetres is None:
            say(f"handgate: {path}: place again: {reading.reason}")
        else:
            measured[path] = reading.millimetres
    return measured


def read_each(rig: Rig, paths: Sequence[Path]) -> Iterator[Reading | HandgateError]:
    return on_every_core(partial(_read_or_fail, reader_for(rig)), paths)


def reader_for(rig: Rig) -> HandReader:
    prepare_process()
    return read_reader(rig)


def _read_or_fail(reader: HandReader, path: Path) -> Reading | HandgateError:
    try:
        return reader.read(read_frame(reader.rig, path))
    except HandgateError as error:
        return error


def split_paths(joined: str) -> list[Path]:
    paths = [Path(part.strip()) for part in joined.split("|") if part.strip()]
    if len(paths) > MOST_ENROLMENT_PHOTOS:
        raise HandgateError(
            f"a template has {len(paths)} images; the limit is {MOST_ENROLMENT_PHOTOS}"
        )
    return paths
