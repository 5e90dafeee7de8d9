"""handgate score"""

import csv
import sys
from functools import cache
from pathlib import Path

from appliance.cli.common import read_frame, reader_for, say, split_paths
from appliance.errors import HandgateError
from appliance.files.models import read_matcher
from appliance.files.tables import as_text_cell, read_table
from appliance.matching.template import Template
from appliance.vision.arrays import Floats

RESULTS = ("distance", "decision")


def run(rig_file: Path, trials_file: Path) -> None:
    reader, matcher = reader_for(rig_file), read_matcher()
    trials = read_table(trials_file, ("template", "probe"))

    @cache
    def measured(path: Path) -> Floats | None:
        try:
            reading = reader.read(read_frame(reader.rig, path))
        except HandgateError as error:
            say(f"handgate: {error}")
            return None
        if reading.millimetres is None:
            say(f"handgate: {path}: place again: {reading.reason}")
            return None
        return matcher.screened(reading.millimetres)

    @cache
    def enrolled(joined: str) -> Template | None:
        usable = [each for each in map(measured, split_paths(joined)) if each is not None]
        return Template.of(usable) if usable else None

    columns = [
        name
        for name in (trials[0].cells if trials else ("template", "probe"))
        if name not in RESULTS
    ]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text_cell, [*columns, *RESULTS]))
    for trial in trials:
        template, probe = enrolled(trial.cells["template"]), measured(Path(trial.cells["probe"]))
        result = ["", "retry"]
        if template and probe is not None:
            distance = matcher.distance(template, probe)
            result = [f"{distance:.4f}", "accept" if matcher.accepts(distance) else "reject"]
        writer.writerow([*(as_text_cell(trial.cells[name]) for name in columns), *result])
