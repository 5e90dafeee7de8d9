"""A folder of photographs with its manifest, rig and, if it has them, landmarks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from appliance.errors import HandgateError, listing
from appliance.files.photos import read_frame
from appliance.files.tables import read_table
from appliance.files.toml import read_toml
from appliance.geometry import landmarks
from appliance.geometry.arrays import Grey, Points
from appliance.geometry.rig import Rig

MOST_PHOTOS = 5000


@dataclass(frozen=True, eq=False)
class Photo:
    path: Path
    rig: Rig
    person: str
    sitting: str
    outline: Points | None
    hand: str = ""  # left or right, if the manifest says

    @property
    def outline_mm(self) -> Points:
        assert self.outline is not None
        return self.outline / self.rig.pixels_per_mm

    def read(self) -> Grey:
        return read_frame(self.rig, self.path)


def read_photo_set(
    folder: Path, manifest: Path | None = None, rig_file: Path | None = None, sittings: bool = False
) -> list[Photo]:
    """Unless `sittings` are required, a manifest with none makes each photograph its own."""
    manifest, labels = manifest or folder / "manifest.csv", folder / "landmarks.csv"
    rows = read_table(manifest, ("file", "person", "sitting")[: 2 + sittings])
    if not 0 < len(rows) <= MOST_PHOTOS:
        raise HandgateError(f"{manifest} lists {len(rows)} photographs, not 1 to {MOST_PHOTOS}")
    rig = read_toml(rig_file or folder / "rig.toml", Rig)
    outlines = _read_outlines(labels) if labels.exists() else {}
    photos: dict[Path, Photo] = {}
    for row in rows:
        cells, where = row.cells, f"{manifest}, row {row.line}"
        path = folder / cells["file"].replace("\\", "/")
        if not path.is_file():
            raise HandgateError(f"{where}: there is no file {path}")
        if path.resolve() in photos:
            raise HandgateError(f"{where}: {cells['file']} is listed twice")
        if cells.get("sitting") == "":
            raise HandgateError(f"{where}: sitting is empty")
        sitting = cells["sitting"].lower() if "sitting" in cells else str(path)
        person, hand = cells["person"].lower(), cells.get("hand", "")[:1].lower()
        photos[path.resolve()] = Photo(
            path, rig, person, sitting, outlines.get(cells["file"]), hand
        )
    return [*photos.values()]


def read_labelled_set(folder: Path) -> list[Photo]:
    photos = read_photo_set(folder)
    if any(photo.outline is None for photo in photos):
        raise HandgateError(f"{folder} needs landmarks.csv to cover every photo")
    return photos


def check_readable(photos: Iterable[Photo]) -> None:
    """Before any long work. Leaving such files out would change a result without a word."""
    faults = []
    for photo in photos:
        try:
            photo.read()
        except HandgateError as error:
            faults.append(str(error))
    if faults:
        raise HandgateError(listing("replace these, or take them out of the manifest:", faults))


def main_hands(photos: Sequence[Photo]) -> list[Photo]:
    """Each person's most photographed hand: the other is neither the same nor a stranger's."""
    counts = Counter((photo.person, photo.hand) for photo in photos)
    main = dict(sorted(counts, key=counts.__getitem__))
    return [photo for photo in photos if photo.hand == main[photo.person]]


def _read_outlines(path: Path) -> dict[str, Points]:
    outlines: dict[str, Points] = defaultdict(lambda: np.full((landmarks.COUNT, 2), np.nan))
    for row in read_table(path, ("file", "point", "x", "y")):
        try:
            position = float(row.cells["x"]), float(row.cells["y"])
            outlines[row.cells["file"]][int(row.cells["point"])] = position
        except (ValueError, IndexError) as error:
            raise HandgateError(f"{path}, row {row.line}: {error}") from error
    for name, outline in outlines.items():
        if not np.isfinite(outline).all():
            raise HandgateError(f"{path}: {name} lacks some of its {landmarks.COUNT} points")
    return dict(outlines)
