"""What is kept of a person's hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.vision.arrays import Floats


@dataclass(frozen=True, eq=False)
class Template:
    millimetres: Floats  # in the order of `scheme.NAMES`; NaN where no placement had it
    placements: int

    @classmethod
    def of(cls, placements: Sequence[Floats]) -> Self:
        return cls(mean_of(placements), len(placements))


def mean_of(measurements: Sequence[Floats]) -> Floats:
    """Each measurement's mean over the arrays that have it."""
    counts = np.count_nonzero(~np.isnan(measurements), axis=0)
    return np.asarray(np.nansum(measurements, axis=0) / np.where(counts, counts, np.nan))
