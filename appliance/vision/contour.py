"""Traces the hand's true outline along a stretch of the fitted one.

Each profile across the stretch gives the likelihood of a boundary at each of its places. The
contour is the likeliest smooth path through them all, so no crease, peg or glint captures it.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from appliance.geometry.arrays import Floats, Grey, Indices, Points
from appliance.geometry.landmarks import is_flipped
from appliance.geometry.polyline import arc_lengths, points_at
from appliance.vision.edges import STEP_MM
from appliance.vision.kernel import kernel
from appliance.vision.polyline import smoothed, subdivided
from appliance.vision.profile import boundary_evidence, subsample_edge
from appliance.vision.sampling import Pyramid, bilinear

SPACING_MM = 1.0  # between profiles
REACH = 6  # steps on each side of a boundary that speak for it
MARGIN = 10  # steps read beyond the search
FLOOR_SHARE = 0.2  # of a typical edge's step: less than this is as good as noise
CONTRARY = 0.6  # what a step is worth if it goes the other way from most: a shadow's, a peg's
QUIET = 0.5  # a profile with less than this share of the usual evidence has less say
MOST_JUMP = 3  # steps, from one profile to the next
SEAM_REACH = 5  # steps from a boundary in which the dark line between two fingers is sought
SEAM_STEP = 0.4  # of a typical edge's step: any more across that line, and ground lies beyond it
NORMAL_BLUR, STRIP_BLUR = 2.0, 1.5  # profiles, along the outline


class _Pass(NamedTuple):
    search: int  # steps to either side
    stiffness: float  # the cost of moving one step from one profile to the next
    pull: float  # the cost of lying one step from the guide
    guide_blur: float  # in profiles


ROUGH, FINE = _Pass(16, 0.15, 0.0015, 1.0), _Pass(6, 0.75, 0.003, 2.5)


@dataclass(frozen=True)
class Contour:
    points: Points  # pixels
    slopes: Floats  # grey levels to a millimetre, outwards
    softness: Floats  # 0 for a sharp edge, towards 1 for a blurred one
    seams: Floats  # where the next finger touches: the depth of the dark line between them, else 0


@dataclass(frozen=True)
class Tracer:
    image: Grey
    pixel: int  # the size of the image's, in the frame's
    step: float  # in the image's pixels; its sign turns the way along a chain into the way out
    contrast: float  # the ground's grey less the skin's, across a typical edge

    @classmethod
    def of(cls, pyramid: Pyramid, pixels_per_mm: float, outline: Points) -> Self:
        image, pixel = pyramid.with_pixels_of(STEP_MM * pixels_per_mm)
        step = STEP_MM * pixels_per_mm / pixel * (-1 if is_flipped(outline) else 1)
        guide = _guide(subdivided(outline / pixel), 12 * abs(step))
        return cls(image, pixel, step, _contrast(_strip(image, guide, _steps(guide, step), 16)))

    def trace(self, stretch: Points) -> Contour:
        points = subdivided(subdivided(stretch / self.pixel))
        spacing = SPACING_MM / STEP_MM * abs(self.step)
        for stage in (ROUGH, FINE):
            guide = smoothed(_guide(points, spacing), stage.guide_blur)
            steps = _steps(smoothed(guide, NORMAL_BLUR), self.step)
            strip = smoothed(_strip(self.image, guide, steps, stage.search + MARGIN), STRIP_BLUR)
            boundaries = _likeliest_path(_evidence(strip, self.contrast), stage)
            points = guide + steps * (boundaries - strip.shape[1] / 2)[:, None]
        places, slopes, softness, seams = _refined(strip, boundaries, self.contrast)
        points = guide + steps * (places - (strip.shape[1] - 1) / 2)[:, None]
        return Contour(points * self.pixel, slopes / STEP_MM, softness, seams)


def _guide(chain: Points, spacing: float) -> Points:
    length = arc_lengths(chain)[-1]
    return points_at(chain, np.linspace(0, length, int(np.clip(length / spacing, 8, 2000))))


@kernel
def _steps(guide: Points, step: float) -> Points:
    steps = np.empty(guide.shape)
    for at in range(len(guide)):
        before, after = max(at - 1, 0), min(at + 1, len(guide) - 1)
        x, y = guide[after, 0] - guide[before, 0], guide[after, 1] - guide[before, 1]
        scale = step / (np.hypot(x, y) + 1e-9)
        steps[at, 0], steps[at, 1] = -y * scale, x * scale
    return steps


@kernel
def _strip(image: Grey, guide: Points, steps: Points, reach: int) -> Floats:
    """A row for each point of the guide, from `reach` steps inside it to as many outside."""
    strip = np.empty((len(guide), 2 * reach))
    for at in range(len(guide)):
        for sample in range(2 * reach):
            out = sample - reach + 0.5
            strip[at, sample] = bilinear(
                image, guide[at, 0] + out * steps[at, 0], guide[at, 1] + out * steps[at, 1]
            )
    return strip


def _contrast(strip: Floats) -> float:
    """Its size leans to the clearer edges: those of a closed hand are mostly faint seams."""
    steps = strip[:, -4:].mean(axis=1) - strip[:, :4].mean(axis=1)
    return float(np.copysign(max(np.percentile(np.abs(steps), 75), 4), steps.sum()))


@kernel
def _evidence(strip: Floats, contrast: float) -> Floats:
    """For each boundary of each profile, from 0 to 1."""
    evidence = np.zeros(strip.shape)
    best = np.zeros(len(strip))
    # To the power of 3/4, so that a shaded rim against black outweighs the shading before it.
    strip = np.sqrt(strip * np.sqrt(strip)) * (strip.mean() ** 0.25 / 0.75)
    for at in range(len(strip)):
        row = evidence[at]
        boundary_evidence(strip[at], REACH, (FLOOR_SHARE * contrast) ** 2, row)
        for place in range(len(row)):
            row[place] = abs(row[place]) * (1.0 if row[place] * contrast > 0 else CONTRARY)
            best[at] = max(best[at], row[place])
    return evidence / np.maximum(best, QUIET * np.median(best) + 1e-9).reshape(-1, 1)


@kernel
def _likeliest_path(evidence: Floats, stage: _Pass) -> Indices:
    """Viterbi's algorithm, over the boundaries within the search."""
    count, places = len(evidence), 2 * stage.search + 1
    totals, came_from = np.zeros((count + 1, places)), np.zeros((count, places), np.int64)
    for at in range(count):
        for place in range(places):
            best = -np.inf
            for previous in range(max(place - MOST_JUMP, 0), min(place + MOST_JUMP + 1, places)):
                total = totals[at, previous] - stage.stiffness * (place - previous) ** 2
                if total > best:
                    best, came_from[at, place] = total, previous
            own = evidence[at, MARGIN + place] - stage.pull * (place - stage.search) ** 2
            totals[at + 1, place] = best + own
    path = np.empty(count, np.int64)
    path[-1] = totals[-1].argmax()
    for at in range(count - 1, 0, -1):
        path[at - 1] = came_from[at, path[at]]
    return path + MARGIN


@kernel
def _refined(strip: Floats, boundaries: Indices, contrast: float) -> Floats:
    """Four rows: each edge's place in samples, its slope, its softness and its seam's depth."""
    found = np.zeros((4, len(strip)))
    for at, boundary in enumerate(boundaries):
        profile = strip[at]
        found[0, at], found[1, at], found[2, at] = subsample_edge(profile, boundary, 2)
        # On a ground lighter than skin, a dark line with skin on both sides is where two touch.
        near = profile[boundary - SEAM_REACH : boundary + SEAM_REACH]
        darkest = boundary - SEAM_REACH + near.argmin()
        inside, outside = (
            profile[max(darkest - 8, 0) : darkest].max(),
            profile[darkest : darkest + 9].max(),
        )
        if outside - inside < SEAM_STEP * contrast and contrast > 0:
            depth = min(inside, outside) - profile[darkest]
            if depth > 0.25 * abs(outside - inside):
                found[0, at], found[3, at] = darkest, depth
    return found
