"""What is kept of a person's hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class Template:
    """Each array is in the order of `scheme.NAMES`, with NaN for what is missing."""

    millimetres: Floats  # what a hand is compared with: `enrolled`, and how it has changed since
    enrolled: Floats
    placements: tuple[Floats, ...] = ()  # the enrolment's, unscreened, for a site's refit
    visits: tuple[Floats, ...] = ()  # the last few accepted, likewise

    @classmethod
    def of(cls, placements: Sequence[Floats]) -> Self:
        mean = mean_of(placements)
        return cls(mean, mean, tuple(placements))


def mean_of(measurements: Sequence[Floats]) -> Floats:
    """Each measurement's mean over the arrays that have it."""
    counts = np.count_nonzero(~np.isnan(measurements), axis=0)
    return np.asarray(np.nansum(measurements, axis=0) / np.where(counts, counts, np.nan))
