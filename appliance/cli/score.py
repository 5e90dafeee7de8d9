"""handgate score"""

import csv
import sys
from functools import cache
from pathlib import Path

from appliance.cli.common import measure_or_explain, reader_for, say, split_paths
from appliance.files.models import read_matcher
from appliance.files.tables import as_text_cell, read_table
from appliance.geometry.arrays import Floats
from appliance.matching.template import Template

RESULTS = ("distance", "decision")


def run(rig_file: Path, trials_file: Path) -> None:
    reader = reader_for(rig_file)
    matcher = read_matcher().on(reader.rig)
    trials = read_table(trials_file, ("template", "probe"))

    @cache
    def measured(path: Path) -> Floats | None:
        millimetres = measure_or_explain(reader, path)
        return None if millimetres is None else matcher.probe([millimetres])

    @cache
    def enrolled(joined: str) -> Template | None:
        usable = [
            (path, hand) for path in split_paths(joined) if (hand := measured(path)) is not None
        ]
        kept = matcher.agreeing([hand for _, hand in usable])
        for index, (path, _) in enumerate(usable):
            if index not in kept:
                say(f"handgate: {path} is left out of a template: it disagrees with the rest")
        return Template.of([usable[index][1] for index in kept]) if kept else None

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
            distance = matcher.distance(template.millimetres, probe)
            result = [f"{distance:.4f}", "accept" if matcher.accepts(distance) else "reject"]
        writer.writerow([*(as_text_cell(trial.cells[name]) for name in columns), *result])
