"""handgate score"""

import csv
import sys
from itertools import chain
from pathlib import Path

from appliance.cli.batches import on_every_core
from appliance.cli.common import say
from appliance.cli.reading import measure_or_explain, split_paths
from appliance.files.models import read_matcher
from appliance.files.tables import Row, as_text_cell, read_table
from appliance.files.toml import read_toml
from appliance.geometry.arrays import Floats
from appliance.geometry.rig import Rig
from appliance.matching.template import mean_of

RESULTS = ("distance", "decision")
BATCH = 100  # trials: one alone costs less than sending its result


def run(rig_file: Path, trials_file: Path) -> None:
    rig = read_toml(rig_file, Rig)
    matcher, trials = read_matcher().on(rig), read_table(trials_file, ("template", "probe"))
    templates, probes = (
        dict.fromkeys(trial.cells[column] for trial in trials) for column in ("template", "probe")
    )
    paths = [*chain.from_iterable(map(split_paths, templates)), *map(Path, probes)]
    hands = {path: matcher.probe([each]) for path, each in measure_or_explain(rig, paths).items()}

    def enrol(joined: str) -> tuple[Floats | None, list[Path]]:
        """The template, and the usable photographs that are not in it."""
        usable = [path for path in split_paths(joined) if path in hands]
        kept = matcher.agreeing([hands[path] for path in usable])
        template = mean_of([hands[usable[each]] for each in kept]) if kept else None
        return template, [path for index, path in enumerate(usable) if index not in kept]

    enrolled = {}
    for joined, (mean, left_out) in zip(templates, on_every_core(enrol, [*templates]), strict=True):
        enrolled[joined] = mean
        for path in left_out:
            say(f"handgate: {path} is left out of a template: it disagrees with the rest")
    probed = {name: hands.get(Path(name)) for name in probes}

    def result(trial: Row) -> tuple[str, str]:
        template, probe = enrolled[trial.cells["template"]], probed[trial.cells["probe"]]
        if template is None or probe is None:
            return "", "retry"
        distance = matcher.distance(template, probe)
        return f"{distance:.4f}", "accept" if matcher.accepts(distance) else "reject"

    columns = [
        name
        for name in (trials[0].cells if trials else ("template", "probe"))
        if name not in RESULTS
    ]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text_cell, [*columns, *RESULTS]))
    batches = [trials[first : first + BATCH] for first in range(0, len(trials), BATCH)]
    results = chain.from_iterable(on_every_core(lambda batch: [*map(result, batch)], batches))
    for trial, answer in zip(trials, results, strict=True):
        writer.writerow([*(as_text_cell(trial.cells[name]) for name in columns), *answer])
