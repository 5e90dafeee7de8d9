"""The largest blob of a mask, read as a hand: its palm, fingertips and valleys."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import cv2
import numpy as np

from appliance.vision.arrays import Floats, Grey, Indices, Points

# In radii of the palm, so that a hand of any size is read alike.
TIP_PROMINENCE = 0.15
TIP_LEAST_REACH = 1.35
TIP_LENGTH = 0.5
TIP_MOST_WIDTH = 0.8


@dataclass(frozen=True)
class Silhouette:
    contour: Points  # anticlockwise, from the forearm round to the forearm
    tips: Indices  # places on the contour
    palm_centre: Points
    palm_radius: float

    @classmethod
    def of(cls, mask: Grey) -> Self | None:
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        if not contours:
            return None
        largest = max(contours, key=cv2.contourArea)
        filled = np.zeros_like(mask)
        cv2.drawContours(filled, [largest], 0, 1, cv2.FILLED)
        filled[[0, -1]] = filled[:, [0, -1]] = 0
        depth = cv2.distanceTransform(filled, cv2.DIST_L2, cv2.DIST_MASK_5)
        _, radius, _, deepest = cv2.minMaxLoc(depth)
        contour, centre = largest[:, 0].astype(float), np.array(deepest, float)
        tips = _tips(contour, centre, radius)
        inside = ((contour[tips] > 0) & (contour[tips] < np.subtract(mask.shape[::-1], 1))).all(1)
        tips = tips[inside]
        if not len(tips):
            return None
        gaps = np.diff(tips, append=tips[0] + len(contour))
        forearm = tips[gaps.argmax()] + gaps.max() // 2
        tips = np.sort((tips - forearm) % len(contour))
        return cls(np.roll(contour, -forearm, axis=0), tips, centre, radius)

    def tips_and_valleys(self) -> Indices:
        """Places on the contour: each tip, and between two tips the point deepest from both."""
        places = [self.tips[0]]
        for before, after in pairwise(self.tips):
            ends = self.contour[[before, after], None]
            depth = np.linalg.norm(self.contour[before:after] - ends, axis=2).sum(axis=0)
            places += [before + depth.argmax(), after]
        return np.array(places)


def _tips(contour: Points, centre: Points, radius: float) -> Indices:
    reach = np.linalg.norm(contour - centre, axis=1)
    peaks = _peaks_round_a_loop(reach, TIP_PROMINENCE * radius)
    back = max(1, round(TIP_LENGTH * radius))
    before, after = (contour.take(peaks + step, axis=0, mode="wrap") for step in (-back, back))
    narrow = np.linalg.norm(after - before, axis=1) < TIP_MOST_WIDTH * radius
    return np.sort(peaks[narrow & (reach[peaks] > TIP_LEAST_REACH * radius)])


def _peaks_round_a_loop(heights: Floats, prominence: float) -> Indices:
    lowest = int(heights.argmin())
    peaks, direction = [], 1
    extreme_place, extreme = lowest, float(heights[lowest])
    for place, height in enumerate(np.roll(heights, -lowest).tolist(), lowest):
        progress = direction * (height - extreme)
        if progress < -prominence:
            if direction > 0:
                peaks.append(extreme_place % len(heights))
            direction = -direction
        if not -prominence <= progress <= 0:
            extreme_place, extreme = place, height
    return np.array(peaks, np.int64)
