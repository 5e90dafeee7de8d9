"""Return-visit error rates, cross-validated by person. Usage: accuracy.py PHOTOS"""

import sys
from pathlib import Path

from appliance.lab.accuracy import BENCHMARK_RATE, Accuracy
from appliance.lab.training import Corpus, cross_validate

SHUFFLES = 3  # which look-alikes share a fold moves the rates more than anything else does


def main(photos: Path) -> None:
    corpus, every_fold = Corpus.read(photos), []
    for seed in range(SHUFFLES):
        folds = list(cross_validate(corpus, seed))
        every_fold += folds
        report(f"Shuffle {seed + 1}", Accuracy.of(folds))
    report("All shuffles", Accuracy.of(every_fold))
    report("All shuffles, one photograph a template", Accuracy.of(every_fold, template_size=1))


def report(title: str, rates: Accuracy) -> None:
    print(
        f"{title}: {rates.genuine_attempts} genuine, {rates.impostor_attempts} impostor attempts\n"
        f"  place again {rates.place_again:.1%}, equal error rate {rates.equal_error_rate:.1%},"
        f" false rejects at {BENCHMARK_RATE:.1%} {rates.false_rejects_at_benchmark:.1%}\n"
        f"  at the trained threshold: false accepts {rates.false_accepts:.2%},"
        f" false rejects {rates.false_rejects:.1%}",
        flush=True,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
