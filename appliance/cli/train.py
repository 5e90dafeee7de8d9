"""handgate train"""

import logging
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np

from appliance.cli.common import say
from appliance.cli.progress import bars
from appliance.errors import HandgateError
from appliance.files.models import BUNDLED, LOCATOR
from appliance.files.photos import write_picture
from appliance.files.vision_models import write_models
from appliance.geometry.reading import Reading
from appliance.lab.gate_training import LEAST_PEOPLE
from appliance.lab.locator_lessons import lessons
from appliance.lab.photo_sets import (
    Photo,
    check_readable,
    main_hands,
    read_labelled_set,
    read_photo_set,
)
from appliance.lab.progress import Progress
from appliance.lab.training import Trainer
from appliance.lab.weight_training import check_returning
from appliance.vision.locator import Locator
from appliance.vision.overlay import draw_reading


def run(
    outlines: Path, captures: Path, out: Path, steps: int | None, overlays: Path | None
) -> None:
    """Without `steps`, the bundled locator is kept."""
    labelled, visits = (
        read_labelled_set(outlines),
        main_hands(read_photo_set(captures, sittings=True)),
    )
    check_returning(visits)  # now, not after a quarter of an hour
    if (people := len({photo.person for photo in visits})) < LEAST_PEOPLE:
        raise HandgateError(f"a threshold needs {LEAST_PEOPLE} people, and {captures} has {people}")
    out.mkdir(parents=True, exist_ok=True)
    with bars() as progress:
        check_readable(progress(labelled + visits, "Checking"))
        network = (
            _train_locator(labelled, steps, progress) if steps else (BUNDLED / LOCATOR).read_bytes()
        )
        trainer = Trainer(labelled, visits, Locator(network), progress)
        aam, model = trainer.train()
    write_models(out, network, aam, model, (photo.path for photo in labelled + visits))
    if overlays:
        for photo in trainer.model_labelled:
            picture = draw_reading(photo.read(), Reading(outline=photo.outline))
            write_picture(overlays / f"{photo.path.stem}.label.png", picture)
    say(
        f"Wrote {out}. Thresholds: {model.fitted.threshold:.3f} on this rig,"
        f" {model.cautious.threshold:.3f} on others."
    )


def _train_locator(labelled: Sequence[Photo], steps: int, progress: Progress) -> bytes:
    logging.disable(logging.WARNING)  # PyTorch's libraries complain of every absent GPU feature
    from appliance.lab.locator_training import convert, train_locator

    batches = lessons(labelled, np.random.default_rng(0))
    network = train_locator(batches, steps, progress(range(steps), "Training the locator"))
    # The converter narrates every pass.
    with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
        return convert(network)
