"""Carries a template over from an older scheme of measurements.

It keeps each measurement whose name still means the same, and is matched on those. Confident
accepts then fill in the rest. So a release must leave most of the measurements as they were.
"""

from collections.abc import Mapping

import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Floats

OLDEST_VERSION = 2
# For each version of the scheme, the names that it gave a new meaning.
REDEFINED: dict[int, set[str]] = {}


def upgraded(millimetres: Mapping[str, float | None], version: int) -> Floats:
    stale = set().union(*(names for since, names in REDEFINED.items() if since > version))
    return np.array(
        [None if name in stale else millimetres.get(name) for name in scheme.NAMES], float
    )
