"""Genuine and impostor distances, and the error rates that they give."""

from dataclasses import dataclass

import numpy as np

from appliance.geometry.arrays import Floats

BENCHMARK_RATE = 0.001  # of false accepts: where methods are usually compared


@dataclass(frozen=True)
class Scores:
    genuine: Floats
    impostor: Floats

    def false_accepts(self, threshold: float) -> float:
        return float(np.mean(self.impostor < threshold))

    def false_rejects(self, threshold: float) -> float:
        return float(np.mean(self.genuine >= threshold))

    def threshold_for(self, false_accepts: float) -> float:
        """The loosest threshold that lets in at most this share of impostors."""
        place = int(false_accepts * len(self.impostor))
        return float(np.partition(self.impostor, place)[place])

    def false_rejects_at(self, false_accepts: float = BENCHMARK_RATE) -> float:
        return self.false_rejects(self.threshold_for(false_accepts))

    def curve(self) -> tuple[Floats, Floats]:
        """False accepts and false rejects, with the threshold just past each genuine distance."""
        genuine = np.sort(self.genuine)
        accepted = np.searchsorted(np.sort(self.impostor), genuine, "right") / len(self.impostor)
        return accepted, 1 - np.searchsorted(genuine, genuine, "right") / len(genuine)

    def equal_error_rate(self) -> float:
        """The least that the larger of the two rates can be."""
        return float(np.maximum(*self.curve()).min())
