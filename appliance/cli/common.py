"""What the commands that read photographs share."""

import sys
from pathlib import Path

from appliance.errors import HandgateError
from appliance.files.models import read_aam
from appliance.files.photos import read_photo
from appliance.files.toml import read_toml
from appliance.vision.arrays import Grey
from appliance.vision.reader import HandReader
from appliance.vision.rig import Rig


def say(message: str) -> None:
    """Progress and remarks go to standard error; standard output is for data."""
    print(message, file=sys.stderr, flush=True)


def reader_for(rig_file: Path) -> HandReader:
    return HandReader(read_toml(rig_file, Rig), read_aam())


def read_frame(rig: Rig, path: Path) -> Grey:
    """A photograph that this rig could have taken."""
    frame = read_photo(path)
    try:
        rig.check_frame(frame.shape)
    except HandgateError as error:
        raise HandgateError(f"{path}: {error}") from error
    return frame


def split_paths(joined: str) -> list[Path]:
    return [Path(part.strip()) for part in joined.split("|") if part.strip()]
