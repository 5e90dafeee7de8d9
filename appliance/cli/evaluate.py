"""handgate evaluate"""

import json
from pathlib import Path

from appliance.cli.common import say
from appliance.cli.progress import bars
from appliance.errors import HandgateError
from appliance.files.models import BUNDLED
from appliance.lab.evaluation import Evaluation
from appliance.lab.photo_sets import check_readable, main_hands, read_photo_set
from appliance.lab.report import gross, jain, rates
from appliance.lab.report.page import render


def run(
    folder: Path,
    out: Path,
    manifest: Path | None,
    rig: Path | None,
    models: Path | None,
    outlines: Path | None,
    retrain: bool,
) -> None:
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir() or not out.parent.is_dir():
        raise HandgateError(f"--out must name an .html file in a folder that exists, not {out}")
    if outlines and not outlines.is_dir():
        raise HandgateError(f"{outlines} is not a folder")
    listed = read_photo_set(folder, manifest, rig)
    photos, remarks = main_hands(listed), []
    if len(photos) < len(listed):
        remarks.append(
            f"{len(listed) - len(photos)} photographs of people's other hands are left out."
        )
    if all(photo.sitting == str(photo.path) for photo in photos):
        remarks.append(
            "The manifest names no sittings, so each photograph counts as one:"
            " if they were taken together, false rejects look rarer than they are."
        )
    for remark in remarks:
        say(remark)
    with bars() as progress:
        check_readable(progress(photos, "Checking"))
        labelled = outlines or folder.resolve().parent / "outlines"
        evaluation = Evaluation.of(photos, models or BUNDLED, labelled, retrain, progress)
        parts = {
            "Handgate": [*rates.sections(evaluation, remarks)],
            "Jain, Ross and Pankanti (1999)": [*jain.sections(evaluation)],
            "Gross et al. (2007)": [*gross.sections(evaluation)],
        }
    out.write_text(render(f"Evaluation of {folder.resolve().name}", parts), "utf-8")
    say(f"Wrote {out}. It shows photographs of hands: share it with that in mind.")
    estimates = evaluation.accuracy.estimates
    print(
        json.dumps(
            {
                name: {key: round(share, 6) for key, share in each._asdict().items()}
                for name, each in estimates.items()
            }
        )
    )
