"""Everyone who is enrolled, searched by hand alone."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from appliance.geometry.arrays import Floats
from appliance.matching.matcher import Matcher

SHORTLIST = 16  # people whose distance is worked out in full


class Match(NamedTuple):
    distance: float
    person: str


class Identification(NamedTuple):
    person: str | None  # None for a stranger, and for a hand that could be either of two people
    distance: float  # to the nearest
    threshold: float


class Gallery:
    def __init__(
        self, matcher: Matcher, hands: Mapping[str, Floats], earlier: "Gallery | None" = None
    ) -> None:
        """Keeps what an `earlier` one worked out for the same arrays."""
        self._matcher, self._hands = matcher, dict(hands)
        self._places: dict[str, Floats] = {}
        reusable = earlier._hands if earlier and earlier._matcher is matcher else {}
        for person, hand in hands.items():
            if earlier and reusable.get(person) is hand:
                self._places[person] = earlier._places[person]
            else:
                self._places[person] = matcher.weights.coordinates(hand)

    def identify(self, probe: Floats) -> Identification:
        threshold = self._matcher.threshold_among(len(self._hands))
        best, second = (self._nearest(probe) + [Match(math.inf, "")] * 2)[:2]
        is_sure = best.distance < threshold and not self._matcher.accepts(second.distance)
        return Identification(best.person if is_sure else None, best.distance, threshold)

    def resembling(self, hand: Floats) -> list[str]:
        """Those under whose ID this hand would be let in, the nearest first."""
        return [each.person for each in self._nearest(hand) if self._matcher.accepts(each.distance)]

    def _nearest(self, probe: Floats) -> list[Match]:
        if not self._hands:
            return []
        offsets = np.array([*self._places.values()]) - self._matcher.weights.coordinates(probe)
        people = [*self._places]
        shortlist = (people[each] for each in np.square(offsets).sum(axis=1).argsort()[:SHORTLIST])
        return sorted(
            Match(self._matcher.distance(self._hands[each], probe), each) for each in shortlist
        )
