"""Carries a template over from an older scheme of measurements.

It keeps each measurement whose name still means the same, and is matched on those. Confident
accepts then fill in the rest. So a release must leave most of the measurements as they were.
"""

from collections.abc import Sequence

import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Floats

OLDEST_VERSION = 2
# For each version of the scheme, the names that it gave a new meaning.
REDEFINED: dict[int, set[str]] = {}


class Upgrade:
    """From rows with these names, of this version, to rows in the present scheme."""

    def __init__(self, names: Sequence[str], version: int) -> None:
        stale = set().union(*(each for since, each in REDEFINED.items() if since > version))
        kept = {name: column for column, name in enumerate(names) if name not in stale}
        self._columns = np.array([kept.get(name, 0) for name in scheme.NAMES])
        self._gaps = np.array([0 if name in kept else np.nan for name in scheme.NAMES])

    def __call__(self, millimetres: Floats) -> Floats:
        return np.asarray(millimetres.take(self._columns, axis=-1) + self._gaps, float)
