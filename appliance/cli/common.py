"""What the commands that read photographs share."""

import sys
from pathlib import Path

from appliance.errors import HandgateError
from appliance.files.photos import read_frame
from appliance.files.toml import read_toml
from appliance.files.vision_models import read_reader
from appliance.geometry.arrays import Floats
from appliance.geometry.rig import Rig
from appliance.vision.reader import HandReader

MOST_ENROLMENT_PHOTOS = 100


def say(message: str) -> None:
    """Progress and remarks go to standard error; standard output is for data."""
    print(message, file=sys.stderr, flush=True)


def reader_for(rig_file: Path) -> HandReader:
    return read_reader(read_toml(rig_file, Rig))


def measure_or_explain(reader: HandReader, path: Path) -> Floats | None:
    try:
        reading = reader.read(read_frame(reader.rig, path))
    except HandgateError as error:
        say(f"handgate: {error}")
        return None
    if reading.reason:
        say(f"handgate: {path}: place again: {reading.reason}")
    return reading.millimetres


def split_paths(joined: str) -> list[Path]:
    paths = [Path(part.strip()) for part in joined.split("|") if part.strip()]
    if len(paths) > MOST_ENROLMENT_PHOTOS:
        raise HandgateError(
            f"a template has {len(paths)} images; the limit is {MOST_ENROLMENT_PHOTOS}"
        )
    return paths
