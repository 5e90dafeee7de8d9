"""The report's part on Gross et al.'s experiments."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Floats
from appliance.lab.evaluation import Evaluation
from appliance.lab.examples import as_photographed
from appliance.lab.papers import convergence, gross
from appliance.lab.photo_sets import Photo
from appliance.lab.report import charts
from appliance.lab.report.page import Picture, Section
from appliance.lab.report.rates import percent
from appliance.vision.aam.fitter import fit

FITTING_PHOTOS = (20, 60)  # the fewest that make a model, and the most that are used


def sections(evaluation: Evaluation) -> Iterator[Section]:
    people = gross.three_each(evaluation.labelled)
    if len(people) < 2:
        yield Section("Labels against fits", "Not run: it needs people with three photographs.")
    else:
        tables = _tables(evaluation, people)
        yield _consistency(tables, evaluation.labelled is evaluation.photos)
        yield _subsets(tables)
    yield _convergence(evaluation)


def _tables(evaluation: Evaluation, people: list[list[Photo]]) -> dict[str, Floats]:
    random, labels, fits = np.random.default_rng(0), [], []
    for own in evaluation.progress(people, "Fitting from disturbed labels"):
        aam = evaluation.aam_for(own[0])
        for photo, example in zip(own, as_photographed(own), strict=True):
            start = convergence.disturbed(aam.shape, example.outline, convergence.SMALL, random)
            labels.append(gross.distances_of(photo, example.outline))
            fits.append(
                gross.distances_of(photo, fit(aam, example.pyramid, start, rough=True).outline)
            )
    shape = (len(people), gross.PHOTOS_EACH, -1)
    return {"Labels": np.reshape(labels, shape), "Fits": np.reshape(fits, shape)}


def _consistency(tables: Mapping[str, Floats], own_labels: bool) -> Section:
    header = ["Distance"]
    columns = []
    for name, table in tables.items():
        header += [f"{name}: mean (mm)", "Deviation", "Consistency"]
        columns += [
            table.mean(axis=(0, 1)),
            table.std(axis=1).mean(axis=0),
            gross.consistency(table),
        ]
    rows = (
        [name, *(f"{each[at]:.2f}" for each in columns)] for at, name in enumerate(scheme.DISTANCES)
    )
    text = (
        f"Three photographs each of {len(tables['Labels'])} people, from different sittings where"
        " they have them. Consistency is a distance's mean over its deviation within a person;"
        " the paper's run from 30 to 143. Fits start from disturbed labels. The labels are "
        + ("the set's own." if own_labels else "model-labelled: the traced outline.")
    )
    return Section("Labels against fits: consistency", text, [header, *rows])


def _subsets(tables: Mapping[str, Floats]) -> Section:
    best = {name: gross.best_subsets(table) for name, table in tables.items()}
    rows = (
        [name, len(each.names), _spread(each.top_one), _spread(each.top_two), ", ".join(each.names)]
        for name, subsets in best.items()
        for each in subsets
    )
    series = {}
    for name, subsets in best.items():
        series[f"{name}, top 1"] = [100 * each.top_one.mean() for each in subsets]
        series[f"{name}, top 2"] = [100 * each.top_two.mean() for each in subsets]
    chart = charts.lines("Distances used", "Identified (%)", series)
    text = (
        f"Every subset of the {gross.CANDIDATES} most consistent distances, by nearest neighbour"
        " under three-fold cross-validation. As in the paper, the best are chosen on the test"
        " data, which flatters them. It has 94.4% from labels and 90.7% from fits, of 18 people."
    )
    table: list[Sequence[object]] = [["From", "Size", "Top 1", "Top 2", "Distances"], *rows]
    return Section("Best subsets", text, table, [Picture.of_chart("The best of each size", chart)])


def _spread(folds: Floats) -> str:
    return (
        f"{percent(folds.mean())}\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{100 * folds.std(ddof=1):.1f}"
    )


def _convergence(evaluation: Evaluation) -> Section:
    title, photos = (
        "Convergence, with and without refitting",
        evaluation.outlines or evaluation.labelled,
    )
    if len(photos) < FITTING_PHOTOS[0]:
        return Section(title, f"Not run: it needs {FITTING_PHOTOS[0]} labelled photographs.")
    examples = as_photographed(photos[: FITTING_PHOTOS[1]])
    runs = {
        f"{'Refitted' if run.refitted else 'First'} labels,"
        f" {'small' if run.size == convergence.SMALL else 'large'} disturbance": run
        for run in convergence.converge(examples)
    }
    table = [
        ["Mean error (mm)", "At the start", "At the end", "At the end, to the first labels"],
        *(
            [name, *(f"{mm:.2f}" for mm in (*run.errors_mm[[0, -1]], run.to_first_labels_mm))]
            for name, run in runs.items()
        ),
    ]
    series = {name: run.errors_mm for name, run in runs.items()}
    chart = charts.lines("Iteration", "Mean error (mm)", series, first=0)
    text = (
        f"On {len(examples)} photographs from {photos[0].path.parent.name}. As in the paper, each"
        " model fits the photographs that it was built from, and is judged by its own labels;"
        " the paper's error fell by 17% and 23% with refitting. The last column shows how much"
        " of such a fall comes from moving the labels."
    )
    caption = f"The model moves to a finer scale every {convergence.ITERATIONS} iterations"
    return Section(title, text, table, [Picture.of_chart(caption, chart)])
