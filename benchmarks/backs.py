"""Finding and measuring hands of a kind that no model has seen. Usage: backs.py PHOTOS"""

import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np

from appliance.files.models import read_matcher
from appliance.files.photos import read_photo
from appliance.files.tables import read_table
from appliance.files.toml import read_toml
from appliance.files.vision_models import read_reader
from appliance.geometry import landmarks, scheme
from appliance.geometry.reading import Reading
from appliance.geometry.rig import Rig

WITHIN_MM = 15
FINGER_AXES = [scheme.INDEX[name] for name in scheme.AXES[:12]]

Read = tuple[dict[str, str], Reading]  # a manifest's row, and its photograph's reading


def main(folder: Path) -> None:
    reader = read_reader(read_toml(folder / "rig.toml", Rig))
    rows = [row.cells for row in read_table(folder / "manifest.csv", ["file"])]
    everything = [(row, reader.read(read_photo(folder / row["file"]))) for row in rows]
    groups = defaultdict(list, All=everything)
    for row, reading in everything:
        groups[f"Skin: {row['skin']}"].append((row, reading))
        groups[f"People with {'odd' if int(row['person'][1:]) % 2 else 'even'} numbers"].append(
            (row, reading)
        )
    for title, group in sorted(groups.items()):
        labelled = [each for each in group if each[0]["fingertips"]]
        missed = [each for each in labelled if miss_mm(each, reader.rig) >= WITHIN_MM]
        print(
            f"{title}: {len(labelled) - len(missed)} of {len(labelled)} found;"
            f" {sum(not reading.reason for _, reading in group)} of {len(group)} measured,"
            f" {sum(not reading.reason for _, reading in missed)} from a wrong fit"
        )
    compare([each for each in everything if not each[1].reason], reader.rig)


def miss_mm(read: Read, rig: Rig) -> float:
    row, reading = read
    if reading.outline is None:
        return np.inf
    labels = np.array(row["fingertips"].split(), float).reshape(-1, 2)
    return (
        np.linalg.norm(reading.outline[landmarks.TIPS] - labels, axis=1)[1:].max()
        / rig.pixels_per_mm
    )


def compare(measured: list[Read], rig: Rig) -> None:
    matcher, changes, accepts = read_matcher().on(rig), defaultdict(list), defaultdict(list)
    hands = [(row, each.millimetres, matcher.probe([each.millimetres])) for row, each in measured]
    for (first, a, probe_a), (second, b, probe_b) in combinations(hands, 2):
        if first["hand"] == second["hand"]:
            kind = "One person" if first["person"] == second["person"] else "Two people"
            ratios = np.log(a[FINGER_AXES] / b[FINGER_AXES])
            changes[kind].append(np.nanmedian(np.abs(ratios - np.nanmedian(ratios))))
            accepts[kind].append(matcher.accepts(matcher.distance(probe_a, probe_b)))
    for kind, each in changes.items():
        print(
            f"{kind}: proportions differ by {np.median(each):.1%};"
            f" {sum(accepts[kind])} of {len(each)} pairs accepted"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1], "backs"))
