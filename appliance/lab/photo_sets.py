"""A folder of photographs with its manifest, rig and, if it has them, landmarks."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.errors import HandgateError
from appliance.files.tables import read_table
from appliance.files.toml import read_toml
from appliance.vision import landmarks
from appliance.vision.arrays import Points
from appliance.vision.rig import Rig


@dataclass(frozen=True, eq=False)
class Photo:
    path: Path
    rig: Rig
    person: str
    sitting: str
    outline: Points | None


def read_photo_set(folder: Path) -> list[Photo]:
    rig = read_toml(folder / "rig.toml", Rig)
    labels = folder / "landmarks.csv"
    outlines = _read_outlines(labels) if labels.exists() else {}
    rows = (row.cells for row in read_table(folder / "manifest.csv", ("file", "person", "sitting")))
    return [
        Photo(folder / row["file"], rig, row["person"], row["sitting"], outlines.get(row["file"]))
        for row in rows
    ]


def _read_outlines(path: Path) -> dict[str, Points]:
    outlines: dict[str, Points] = defaultdict(lambda: np.full((landmarks.COUNT, 2), np.nan))
    for row in read_table(path, ("file", "point", "x", "y")):
        try:
            position = float(row.cells["x"]), float(row.cells["y"])
            outlines[row.cells["file"]][int(row.cells["point"])] = position
        except (ValueError, IndexError) as error:
            raise HandgateError(f"{path}, line {row.line}: {error}") from error
    for name, outline in outlines.items():
        if not np.isfinite(outline).all():
            raise HandgateError(f"{path}: {name} lacks some of its {landmarks.COUNT} points")
    return dict(outlines)
