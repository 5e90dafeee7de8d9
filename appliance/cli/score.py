"""handgate score"""

import csv
import sys
from functools import cache
from itertools import chain
from pathlib import Path

from appliance.cli.common import say
from appliance.cli.reading import measure_or_explain, split_paths
from appliance.files.models import read_matcher
from appliance.files.tables import as_text_cell, read_table
from appliance.files.toml import read_toml
from appliance.geometry.rig import Rig
from appliance.matching.template import Template

RESULTS = ("distance", "decision")


def run(rig_file: Path, trials_file: Path) -> None:
    rig = read_toml(rig_file, Rig)
    matcher, trials = read_matcher().on(rig), read_table(trials_file, ("template", "probe"))
    templates, probes = (
        dict.fromkeys(trial.cells[column] for trial in trials) for column in ("template", "probe")
    )
    paths = [*chain.from_iterable(map(split_paths, templates)), *map(Path, probes)]
    hands = {path: matcher.probe([each]) for path, each in measure_or_explain(rig, paths).items()}

    @cache
    def enrolled(joined: str) -> Template | None:
        usable = [(path, hands[path]) for path in split_paths(joined) if path in hands]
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
        template, probe = enrolled(trial.cells["template"]), hands.get(Path(trial.cells["probe"]))
        result = ["", "retry"]
        if template and probe is not None:
            distance = matcher.distance(template.millimetres, probe)
            result = [f"{distance:.4f}", "accept" if matcher.accepts(distance) else "reject"]
        writer.writerow([*(as_text_cell(trial.cells[name]) for name in columns), *result])
