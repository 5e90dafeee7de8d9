"""A photograph to a decision, and one tracked frame, against MediaPipe Hands lite."""

from pathlib import Path
from statistics import fmean

from side_by_side import ask_peer, race

from appliance.files.models import read_matcher
from appliance.files.photos import read_photo
from appliance.files.toml import read_toml
from appliance.files.vision_models import read_reader
from appliance.geometry.rig import Rig
from appliance.matching.template import Template
from appliance.speed import steps
from appliance.vision.tracker import Tracker

TRACKED_EVERY = 8  # of the photographs


def main(photos: Path) -> list[bool]:
    paths = sorted(map(str, photos.glob("pegboard/*.jpg")))
    reader = read_reader(read_toml(photos / "pegboard" / "rig.toml", Rig))
    Tracker(reader).warm_up()
    matcher, shifts = read_matcher().on(reader.rig), steps.glide_shifts(reader.rig)
    template = Template.of([reader.read(read_photo(Path(paths[0]))).millimetres])
    tracked = paths[::TRACKED_EVERY]
    return [
        race(
            "A photograph to a decision",
            2,
            lambda: ask_peer("mediapipe", {"photos": paths, "shifts": []}),
            lambda: steps.deciding(reader, matcher, template, map(read_photo, map(Path, paths))),
        ),
        race(
            "One tracked frame",
            4,
            lambda: ask_peer("mediapipe", {"photos": tracked, "shifts": shifts}),
            lambda: [
                fmean(steps.tracking(reader, steps.gliding(reader.rig, read_photo(Path(path)))))
                for path in tracked
            ],
        ),
    ]
