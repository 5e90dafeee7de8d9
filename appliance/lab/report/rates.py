"""The report's first part: how well Handgate itself did."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator

import numpy as np

from appliance.lab.accuracy import Accuracy, Estimate
from appliance.lab.attempts import MOST_RIVALS, Attempt
from appliance.lab.evaluation import Evaluation
from appliance.lab.photo_sets import Photo
from appliance.lab.protocol import Sample, by_person
from appliance.lab.report import charts
from appliance.lab.report.page import Picture, Section
from appliance.lab.training import Trial
from appliance.vision.overlay import draw_reading

WORST, REFUSALS, RANKS = 3, 6, 10


def sections(evaluation: Evaluation, remarks: Iterable[str]) -> Iterator[Section]:
    yield _error_rates(evaluation, remarks)
    yield _curves(evaluation)
    accuracy = evaluation.accuracy
    furthest = _first(
        sorted(accuracy.genuine, key=lambda each: -each.distance), lambda each: each.claimed
    )
    nearest = _first(
        sorted(accuracy.impostor, key=lambda each: each.distance),
        lambda each: frozenset((each.claimed, each.probe.person)),
    )
    sides = "On the left is one of the template's photographs; on the right, the attempt."
    yield Section("The furthest genuine attempts", sides, pictures=_pairs(evaluation, furthest))
    advice = f"{sides} If two are one person, correct the manifest."
    yield Section("The nearest impostors", advice, pictures=_pairs(evaluation, nearest))
    yield _refusals(evaluation)


def percent(share: float) -> str:
    return (
        f"{share:.3%}" if 0 < share < 0.001 else f"{share:.2%}" if share < 0.01 else f"{share:.1%}"
    )


def _error_rates(evaluation: Evaluation, remarks: Iterable[str]) -> Section:
    accuracy, trial = evaluation.accuracy, evaluation.trials[0]
    fitted = trial.matcher().gate == trial.model.fitted
    columns = {"Weights fitted on this rig" if fitted else "Weights from another rig": accuracy}
    if fitted:
        cautious = Accuracy.of(
            evaluation.trials, Trial.cautious_matcher, progress=evaluation.progress
        )
        columns["With the cautious threshold for other rigs"] = cautious
    rows = (
        [name, *(_interval(each.estimates[name]) for each in columns.values())]
        for name in accuracy.estimates
    )
    models = (
        f"Training ran {len(evaluation.trials)} times, each without the people it was tested on."
        if evaluation.cross_validated
        else "None of these files went into the models. If these people did, use --retrain."
    )
    text = (
        f"{len(evaluation.readings):,} photographs of {len(accuracy.refused):,} people:"
        f" {len(accuracy.genuine):,} genuine and {len(accuracy.impostor):,} impostor attempts."
        " Each sitting is tried against a template from the person's other sittings, and so are"
        f" other people's photographs. Ranks are among about {_rivals(evaluation)} people."
        f" {models} Photographs answered with “place again” are left"
        " out of the other rates. In brackets is the 95% interval, from resampling people; it"
        " allows for an error too rare to have shown among so few."
    )
    return Section("Error rates", " ".join([text, *remarks]), [["", *columns], *rows])


def _rivals(evaluation: Evaluation) -> int:
    return min(MOST_RIVALS, *(len(by_person(trial.samples)) for trial in evaluation.trials))


def _interval(estimate: Estimate) -> str:
    return "{} ({} to {})".format(*map(percent, estimate))


def _curves(evaluation: Evaluation) -> Section:
    accuracy = evaluation.accuracy
    named = {"Handgate": accuracy.scores}
    thresholds = [trial.matcher().threshold for trial in evaluation.trials]
    rivals = _rivals(evaluation)
    within = [100 * np.mean(accuracy.ranks <= rank) for rank in range(1, min(RANKS, rivals) + 1)]
    rank_curve = charts.lines("Rank", "Own template within this rank (%)", {"Handgate": within})
    pictures = [
        Picture.of_chart("ROC curve", charts.roc(named)),
        Picture.of_chart("DET curve. A rate of zero lies on the axis.", charts.det(named)),
        Picture.of_chart(
            "Distances; those past 2 are drawn at 2", charts.histograms(accuracy.scores, thresholds)
        ),
        Picture.of_chart(f"Rank curve, among about {rivals} people", rank_curve),
    ]
    return Section(
        "Curves", "The trade between the two errors, as the threshold moves.", (), pictures
    )


def _first(attempts: Iterable[Attempt], kind: Callable[[Attempt], Hashable]) -> list[Attempt]:
    firsts: dict[Hashable, Attempt] = {}
    for attempt in attempts:
        firsts.setdefault(kind(attempt), attempt)
    return [*firsts.values()][:WORST]


def _pairs(evaluation: Evaluation, attempts: Iterable[Attempt]) -> list[Picture]:
    photos = {photo.path: photo for photo in evaluation.readings}

    def drawn(sample: Sample, remark: str) -> Picture:
        assert sample.path
        return _drawn(evaluation, photos[sample.path], remark)

    pictures = []
    for attempt in attempts:
        verdict = f"{'accepted' if attempt.accepted else 'rejected'} at {attempt.distance:.3f}"
        pictures += [drawn(attempt.visit.enrolment[0], "enrolled"), drawn(attempt.probe, verdict)]
    return pictures


def _refusals(evaluation: Evaluation) -> Section:
    refused = {photo: each.reason for photo, each in evaluation.readings.items() if each.reason}
    if not refused:
        return Section("Place again", "Every photograph was measured.")
    counts, shown = Counter(refused.values()), [*refused][:: -(-len(refused) // REFUSALS)]
    pictures = [_drawn(evaluation, photo, refused[photo]) for photo in shown]
    table: list[tuple[str, object]] = [("Reason", "Photographs"), *counts.most_common()]
    return Section("Place again", "Why photographs were not measured.", table, pictures)


def _drawn(evaluation: Evaluation, photo: Photo, remark: str) -> Picture:
    picture = draw_reading(photo.read(), evaluation.readings[photo])
    return Picture.of_photo(f"{photo.path.name} ({photo.person}): {remark}", picture)
