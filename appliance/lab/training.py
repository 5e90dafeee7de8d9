"""From photographs to models and thresholds, and how well those do on other people."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode

from appliance.errors import HandgateError
from appliance.geometry.reading import Reading
from appliance.lab.aam_training import Example, train_aam
from appliance.lab.examples import as_photographed, drawn
from appliance.lab.gate_training import train_matcher
from appliance.lab.labelling import label
from appliance.lab.photo_sets import Photo
from appliance.lab.progress import Progress, unseen
from appliance.lab.protocol import Sample, folds_of, samples_of
from appliance.lab.weight_training import check_returning
from appliance.matching.matcher import Matcher, MatcherModel
from appliance.vision.aam.model import Aam
from appliance.vision.locator import Locator
from appliance.vision.reader import HandReader

LABELLED_WEIGHT = 3  # they are few, and the only real hands with a hard shadow
DRAWN_HANDS = 400
MOST_EXAMPLES = 500  # of the visits: more would cost memory, and teach the AAM nothing


@dataclass(frozen=True)
class Trial:
    """Models, and their readings of people whom they were not fitted on."""

    aam: Aam
    model: MatcherModel
    readings: dict[Photo, Reading]

    @cached_property
    def samples(self) -> list[Sample]:
        return samples_of(self.readings)

    def matcher(self) -> Matcher:
        return self.model.on(next(iter(self.readings)).rig)

    def cautious_matcher(self) -> Matcher:
        """As on a rig that the weights were not fitted on."""
        return Matcher(self.model.weights, self.model.cautious)


@dataclass(frozen=True)
class Trainer:
    labelled: Sequence[Photo]  # their landmarks came with them
    visits: Sequence[Photo]  # several sittings of many people, on one rig
    locator: Locator  # it has seen the labelled people, and none of the others
    progress: Progress = unseen

    def train(self, left_out: Iterable[str] = ()) -> tuple[Aam, MatcherModel]:
        people = {photo.person for photo in self.visits}.difference(left_out)
        own = as_photographed(photo for photo in self.model_labelled if photo.person in people)
        aam = train_aam([*own, *self._common_examples])
        photos = [photo for photo in self.visits if photo.person in people]
        readings = read_all(self.progress(photos, "Measuring"), aam, self.locator)
        reasons = [each.reason for each in readings.values() if each.reason]
        if 2 * len(reasons) > len(readings):
            raise HandgateError(
                f"{len(reasons)} of {len(readings)} photographs were not measured, most for"
                f" '{mode(reasons)}'. Check the rig's scale, and the locator's --steps"
            )
        return aam, train_matcher(samples_of(readings), self.visits[0].rig, progress=self.progress)

    def cross_validate(self, seed: int = 0) -> Iterator[Trial]:
        """Repeats the whole of training, thresholds included, without each fold's people."""
        check_returning(self.visits)
        folds = folds_of((photo.person for photo in self.visits), seed)
        for people in self.progress(folds, "Training without each fold"):
            aam, model = self.train(left_out=people)
            tested = (photo for photo in self.visits if photo.person in people)
            yield Trial(aam, model, read_all(tested, aam, self.locator))

    @cached_property
    def model_labelled(self) -> list[Photo]:
        first_model = train_aam(self._common_examples)
        chosen = self.visits[:: -(-len(self.visits) // MOST_EXAMPLES)]
        return list(label(self.progress(chosen, "Labelling"), first_model, self.locator))

    @cached_property
    def _common_examples(self) -> list[Example]:
        return as_photographed(self.labelled) * LABELLED_WEIGHT + drawn(self.labelled, DRAWN_HANDS)


def read_all(photos: Iterable[Photo], aam: Aam, locator: Locator) -> dict[Photo, Reading]:
    return {photo: HandReader(photo.rig, aam, locator).read(photo.read()) for photo in photos}
