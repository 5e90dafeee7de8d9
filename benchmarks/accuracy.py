"""Return-visit error rates, cross-validated by person. Usage: accuracy.py PHOTOS"""

import sys
from collections import Counter
from pathlib import Path

from techniques import contributions

from appliance.files.vision_models import read_locator
from appliance.lab import alterations
from appliance.lab.accuracy import Accuracy
from appliance.lab.attempts import identifications
from appliance.lab.photo_sets import read_labelled_set, read_photo_set
from appliance.lab.training import Trainer, Trial

SHUFFLES = 3  # which look-alikes share a fold moves the rates more than anything else does


def main(photos: Path) -> None:
    locator = read_locator()
    trainer = Trainer(
        read_labelled_set(photos / "outlines"), read_photo_set(photos / "pegboard"), locator
    )
    splits = [list(trainer.cross_validate(seed)) for seed in range(SHUFFLES)]
    trials = [trial for split in splits for trial in split]
    for number, split in enumerate(splits, 1):
        report(f"Shuffle {number}", Accuracy.of(split))
    report("All shuffles", Accuracy.of(trials))
    report("Cautious threshold", Accuracy.of(trials, Trial.cautious_matcher))
    report("One photograph a template", Accuracy.of(trials, template_size=1))
    smooth = [alterations.altered(each, locator, alterations.without_creases) for each in trials]
    report("Creases blurred away", Accuracy.of(smooth))
    for alteration in (alterations.with_a_ring, alterations.with_long_nails):
        share = alterations.new_look_rejects(trials, locator, alteration)
        print(f"{alteration.__name__}, enrolled without: false rejects {share:.1%}")
    outcomes = Counter(
        each for trial in trials for each in identifications(trial.matcher(), trial.samples)
    )
    print("Identification:", dict(outcomes))
    contributions(splits, locator)


def report(title: str, accuracy: Accuracy) -> None:
    print(f"{title}: {len(accuracy.genuine)} genuine, {len(accuracy.impostor)} impostor attempts")
    for name, (value, least, most) in accuracy.estimates.items():
        print(f"  {name:<36} {value:8.3%}  ({least:.2%} to {most:.2%})", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
