"""The report's part on Jain et al.'s experiments."""

from collections.abc import Iterator, Mapping

from appliance.geometry import scheme
from appliance.lab.evaluation import Evaluation
from appliance.lab.papers import jain
from appliance.lab.protocol import by_person, hands
from appliance.lab.report import charts
from appliance.lab.report.faces import chernoff_faces
from appliance.lab.report.page import Picture, Section
from appliance.lab.report.rates import percent
from appliance.lab.scores import Scores
from appliance.matching.template import mean_of

FACES = 20


def sections(evaluation: Evaluation) -> Iterator[Section]:
    axes = jain.only(evaluation.samples, scheme.AXES)
    yield _compared(
        "The four distances",
        f"On the paper's {len(axes[0].millimetres)} axes alone, over return visits. The weights"
        " are other people's deviations. The paper found the weighted Euclidean best.",
        {name: jain.return_visit_scores(axes, each) for name, each in jain.DISTANCES.items()},
    )
    yield _registration(evaluation)
    yield _compared(
        "Leave one out, by least distance",
        "The paper's own protocol. Each photograph scores its least distance to its owner's"
        " others, and its least to anyone else's. So a false accept here is one against a whole"
        " database, and a match within one sitting is all but a copy.",
        {
            "As in the paper": jain.leave_one_out(axes, across_sittings=False),
            "Other sittings only": jain.leave_one_out(axes, across_sittings=True),
        },
    )
    people = [*by_person(jain.only(evaluation.samples, [*scheme.AXES, "hand_length"])).items()]
    faces = chernoff_faces({person: mean_of(hands(own)) for person, own in people[:FACES]})
    text = (
        "Each person's mean axes, in order, set the face's area and shape, the nose, the mouth's"
        " height, curve and width, the eyes, the pupils and the brows."
    )
    yield Section("Chernoff faces", text, (), [Picture.of_chart("One face to a person", faces)])


def _registration(evaluation: Evaluation) -> Section:
    title = "Axes fixed by the pegs, or laid on the fit"
    if not evaluation.photos[0].rig.pegs:
        return Section(title, "Not run: this rig has no pegs.")
    photos = evaluation.progress(evaluation.photos, "Measuring on fixed axes")
    samples = {
        "Fixed": jain.on_fixed_axes(evaluation.readings, photos),
        "Fitted": jain.only(evaluation.samples, jain.FIXED_AXES),
    }
    distance = jain.DISTANCES["Weighted Euclidean"]
    return _compared(
        title,
        "The same axes and distance. Fixed axes stay where the average hand has them, as in the"
        " paper, whose authors name registration as their main limit.",
        {name: jain.return_visit_scores(each, distance) for name, each in samples.items()},
    )


def _compared(title: str, text: str, curves: Mapping[str, Scores]) -> Section:
    if not all(len(each.genuine) and len(each.impostor) for each in curves.values()):
        return Section(title, "Not run: too few people.")
    table = [
        ["", "Equal error rate", "False rejects at 1% false accepts"],
        *(
            [name, percent(each.equal_error_rate()), percent(each.false_rejects_at(0.01))]
            for name, each in curves.items()
        ),
    ]
    return Section(title, text, table, [Picture.of_chart(f"{title}: ROC", charts.roc(curves))])
