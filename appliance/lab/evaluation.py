"""Measures a set of photographs with models that were not fitted on its people."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from appliance.errors import HandgateError
from appliance.files.models import read_matcher
from appliance.files.vision_models import read_aam, read_locator, was_trained_on
from appliance.geometry.reading import Reading
from appliance.lab.accuracy import Accuracy
from appliance.lab.labelling import label
from appliance.lab.photo_sets import Photo, read_labelled_set
from appliance.lab.progress import Progress
from appliance.lab.protocol import Sample, by_person, samples_of
from appliance.lab.training import Trainer, Trial, read_all
from appliance.lab.weight_training import LEAST_RETURNING_PEOPLE
from appliance.vision.aam.model import Aam
from appliance.vision.locator import Locator

MOST_EXPERIMENT_PHOTOS = 600  # the papers' experiments compare everything with everything


@dataclass(frozen=True)
class Evaluation:
    trials: list[Trial]  # one for each fold, or just one
    locator: Locator
    outlines: list[Photo]  # a set with landmarks of its own, if there is one
    progress: Progress

    @classmethod
    def of(
        cls,
        photos: Sequence[Photo],
        models: Path,
        outlines: Path,
        retrain: bool,
        progress: Progress,
    ) -> Self:
        """Photographs that the `models` were trained on are cross-validated, unasked."""
        locator = read_locator(models)
        labelled = read_labelled_set(outlines) if outlines.is_dir() else []
        if not (retrain or was_trained_on((photo.path for photo in photos), models)):
            aam, model = read_aam(models), read_matcher(models)
            readings = read_all(progress(photos, "Measuring"), aam, locator)
            return cls([Trial(aam, model, readings)], locator, labelled, progress)
        if not labelled:
            why = (
                "--retrain was given" if retrain else "some of these photographs trained the models"
            )
            raise HandgateError(
                f"{why}, so these people must be left out of training in turn. That needs"
                f" {LEAST_RETURNING_PEOPLE} who came back, and the labelled set {outlines}"
            )
        if outlines.resolve() in {photo.path.resolve().parent for photo in photos}:
            raise HandgateError("every model is trained on the labelled set: it cannot be the test")
        trials = list(Trainer(labelled, photos, locator, progress).cross_validate())
        return cls(trials, locator, labelled, progress)

    @property
    def cross_validated(self) -> bool:
        return len(self.trials) > 1

    @cached_property
    def accuracy(self) -> Accuracy:
        return Accuracy.of(self.trials, progress=self.progress)

    @cached_property
    def readings(self) -> dict[Photo, Reading]:
        return {photo: each for trial in self.trials for photo, each in trial.readings.items()}

    @cached_property
    def samples(self) -> list[Sample]:
        """For the papers' experiments: whole people, returning ones first, up to a limit."""
        people = by_person(samples_of(self.readings)).values()
        ordered = sorted(
            people, key=lambda own: (len({each.sitting for each in own}) < 2, own[0].person)
        )
        return [each for own in ordered for each in own][:MOST_EXPERIMENT_PHOTOS]

    @cached_property
    def photos(self) -> list[Photo]:
        """Those of the `samples`."""
        paths = {each.path for each in self.samples}
        return [photo for photo in self.readings if photo.path in paths]

    @cached_property
    def labelled(self) -> list[Photo]:
        """With their own landmarks if they all have some, and model-labelled otherwise."""
        if all(photo.outline is not None for photo in self.photos):
            return self.photos
        photos = self.progress(self.photos, "Labelling")
        return [
            each for photo in photos for each in label([photo], self.aam_for(photo), self.locator)
        ]

    def aam_for(self, photo: Photo) -> Aam:
        return next(
            trial.aam
            for trial in self.trials
            if any(photo.person == each.person for each in trial.readings)
        )
