"""Traces the hand's true outline along a stretch of the fitted one.

Each profile across the stretch gives the likelihood of a boundary at each of its places. The
contour is the likeliest smooth path through them all, so no crease, peg or glint captures it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32

from appliance.geometry.arrays import Complexes, Floats, Indices, Singles
from appliance.vision.algebra import quantile
from appliance.vision.chains import blurred_rows, direction, respaced, smoothed, subdivided
from appliance.vision.edges import STEP_MM
from appliance.vision.kernel import inlined, kernel
from appliance.vision.profile import boundary_evidence, subsample_edge
from appliance.vision.sampling import Octave, read_profiles

SPACING_MM = 1.0  # between profiles
MARGIN = 10  # steps read beyond the search
FLOOR_SHARE = 0.2  # of a typical edge's step: less than this is as good as noise
CONTRARY = 0.6  # what a step is worth if it goes the other way from most: a shadow's, a peg's
QUIET = 0.5  # a profile with less than this share of the usual evidence has less say
MOST_JUMP = 3  # steps, from one profile to the next
SEAM_REACH = 5  # steps from a boundary in which the dark line between two fingers is sought
SEAM_STEP = 0.4  # of a typical edge's step: any more across that line, and ground lies beyond it
NORMAL_BLUR, STRIP_BLUR = 2.0, 1.5  # profiles, along the outline


class Pass(NamedTuple):
    search: int  # steps to either side
    stiffness: float  # the cost of moving one step from one profile to the next
    pull: float  # the cost of lying one step from the guide
    guide_blur: float  # in profiles


PASSES = Pass(16, 0.15, 0.0015, 1.0), Pass(6, 0.75, 0.003, 2.5)


class Contour(NamedTuple):
    points: Complexes  # pixels
    slopes: Floats  # grey levels to a millimetre, outwards
    softness: Floats  # 0 for a sharp edge, towards 1 for a blurred one
    seams: Floats  # where the next finger touches: the depth of the dark line between them, else 0


class Tracer(NamedTuple):
    octave: Octave
    outwards: complex  # turns the way along the outline into the way out of the hand
    contrast: float  # the ground's grey less the skin's, across a typical edge


@kernel
def tracer_for(octave: Octave, outline: Complexes, is_flipped: bool) -> Tracer:
    """The contrast leans to the clearer edges: those of a closed hand are mostly faint seams."""
    outwards = -1j if is_flipped else 1j
    guide = respaced(subdivided(outline * (1 / octave.pixel)), 12 * octave.step)
    strip = _strip(octave, guide, _steps(guide, outwards * octave.step), 16)
    rises = np.zeros(len(guide))
    for sample in range(4):
        for at in range(len(guide)):
            rises[at] += (strip[-1 - sample, at] - strip[sample, at]) / 4
    contrast = max(quantile(np.abs(rises), 0.75), 4.0)
    return Tracer(octave, outwards, math.copysign(contrast, rises.sum()))


def trace(tracer: Tracer, stretch: Complexes) -> Contour:
    octave, contrast = tracer.octave, tracer.contrast
    points = subdivided(subdivided(stretch / octave.pixel))
    for stage in PASSES:
        guide = smoothed(respaced(points, SPACING_MM / STEP_MM * octave.step), stage.guide_blur)
        steps = _steps(smoothed(guide, NORMAL_BLUR), tracer.outwards * octave.step)
        strip = blurred_rows(_strip(octave, guide, steps, stage.search + MARGIN), STRIP_BLUR)
        boundaries = _likeliest_path(_evidence(strip, contrast), stage)
        points = guide + steps * (boundaries - len(strip) / 2)
    places, slopes, softness, seams = _refined(strip.T.copy(), boundaries, contrast)
    points = guide + steps * (places - (len(strip) - 1) / 2)
    return Contour(points * octave.pixel, slopes / STEP_MM, softness, seams)


@kernel
def _steps(guide: Complexes, turn: complex) -> Complexes:
    steps = np.empty_like(guide)
    for at in range(len(guide)):
        steps[at] = turn * direction(guide[min(at + 1, len(guide) - 1)] - guide[max(at - 1, 0)])
    return steps


@kernel
def _strip(octave: Octave, guide: Complexes, steps: Complexes, reach: int) -> Singles:
    """A column for each point of the guide, from `reach` steps inside it to as many outside."""
    return read_profiles(octave.image, guide - (reach - 0.5) * steps, steps, 2 * reach)


@kernel
def _evidence(strip: Singles, contrast: float) -> Singles:
    """For each boundary of each profile, from 0 to 1."""
    # To the power of 3/4, so that a shaded rim against black outweighs the shading before it.
    toned, total = strip.copy(), float32(0)
    greys = toned.reshape(-1)
    for at in range(len(greys)):
        total += greys[at]
        greys[at] = math.sqrt(greys[at] * math.sqrt(greys[at]))
    tone_slope = 0.75 / (total / len(greys) + 1e-6) ** 0.25
    evidence = boundary_evidence(toned, float32((FLOOR_SHARE * contrast * tone_slope) ** 2))
    best, sign = np.zeros(strip.shape[1], float32), float32(math.copysign(1, contrast))
    for place in range(len(strip)):
        for at in range(len(best)):
            agreeing = evidence[place, at] * sign
            evidence[place, at] = max(agreeing, float32(-CONTRARY) * agreeing)
            best[at] = max(best[at], evidence[place, at])
    quiet = float32(QUIET * quantile(best.astype(np.float64), 0.5) + 1e-9)
    for place in range(len(strip)):
        for at in range(len(best)):
            evidence[place, at] /= max(best[at], quiet)
    return evidence


@kernel
def _likeliest_path(evidence: Singles, stage: Pass) -> Indices:
    """Viterbi's algorithm, over the boundaries within the search."""
    count, places = evidence.shape[1], 2 * stage.search + 1
    stiffness, own = float32(stage.stiffness), np.empty((count, places), float32)
    for place in range(places):
        pull = float32(stage.pull * (place - stage.search) ** 2)
        for at in range(count):
            own[at, place] = evidence[MARGIN + place, at] - pull
    # With a rim that no path takes, so that the loop needs no test for the ends.
    totals = np.full((count + 1, places + 2 * MOST_JUMP), -1e9, float32)
    totals[0, MOST_JUMP:-MOST_JUMP] = 0
    for at in range(count):
        for place in range(places):
            best = _arrival(totals, at, place, 0, stiffness)
            for previous in range(1, 2 * MOST_JUMP + 1):
                best = max(best, _arrival(totals, at, place, previous, stiffness))
            totals[at + 1, MOST_JUMP + place] = best + own[at, place]
    path, place = np.empty(count, np.int64), int(totals[-1, MOST_JUMP:-MOST_JUMP].argmax())
    for at in range(count - 1, -1, -1):
        path[at], best, came_from = MARGIN + place, float32(-1e8), MOST_JUMP
        for previous in range(2 * MOST_JUMP + 1):
            if _arrival(totals, at, place, previous, stiffness) > best:
                best, came_from = _arrival(totals, at, place, previous, stiffness), previous
        place += came_from - MOST_JUMP
    return path


@inlined
def _arrival(totals: Singles, at: int, place: int, previous: int, stiffness: float32) -> float32:
    """The best total on coming to a place; a `previous` of `MOST_JUMP` comes straight."""
    return float32(totals[at, place + previous] - stiffness * float32((previous - MOST_JUMP) ** 2))


@kernel
def _refined(profiles: Singles, boundaries: Indices, contrast: float) -> Floats:
    """Four rows: each edge's place in samples, its slope, its softness and its seam's depth."""
    found = np.zeros((4, len(profiles)))
    for at, boundary in enumerate(boundaries):
        profile = profiles[at]
        found[0, at], found[1, at], found[2, at] = subsample_edge(profile, boundary, 2)
        if contrast <= 0:
            continue
        # On a ground lighter than skin, a dark line with skin on both sides is where two touch.
        darkest = boundary - SEAM_REACH
        for place in range(darkest, boundary + SEAM_REACH):
            darkest = place if profile[place] < profile[darkest] else darkest
        inside = outside = float32(0)
        for away in range(9):
            inside = max(inside, profile[max(darkest - max(away, 1), 0)])
            outside = max(outside, profile[min(darkest + away, len(profile) - 1)])
        depth = min(inside, outside) - profile[darkest]
        if outside - inside < SEAM_STEP * contrast and depth > 0.25 * abs(outside - inside):
            found[0, at], found[3, at] = darkest, depth
    return found
