"""Jain's model of a grey profile: ground, hand and ground, each a level with Gaussian noise."""

import math

import numpy as np
from numpy import float32

from appliance.geometry.arrays import Singles
from appliance.vision.elementary import exp, log
from appliance.vision.kernel import inlined, kernel

GAMMA = 2.2
SHADING_PULL = 1.5  # samples that an edge appears to move, per unit of lopsided slope
VARIANCE_FLOOR = 4.0  # a saturated segment has no variance, and would be infinitely likely
REACH = 6  # samples on each side of a lone boundary that speak for it
_RAMP = 16  # samples about an edge that are turned into light


@kernel
def most_likely_segments(
    profile: Singles, starts: tuple[int, int], ends: tuple[int, int], floor: float
) -> tuple[int, int]:
    """The hand's samples, `profile[start:end]`, at the global minimum of Jain's equation 7.

    `starts` and `ends` give each boundary's least and greatest value. A segment has at least
    two samples. With each segment's own mean and variance put in, the equation leaves the sum
    of count x log(variance), and running sums give any segment's term at once.
    """
    count, sums = len(profile), np.zeros((2, len(profile) + 1))
    for at in range(count):
        sums[0, at + 1] = sums[0, at] + profile[at]
        sums[1, at + 1] = sums[1, at] + np.float64(profile[at]) ** 2
    first, last = max(starts[0], 2), min(starts[1], count)
    greys, squares = sums[0, first : last + 1], sums[1, first : last + 1]  # up to each start
    before, totals = np.empty(len(greys)), np.empty(len(greys))
    for at in range(len(greys)):
        before[at] = _cost(first + at, greys[at], squares[at], floor)
    best, least = (0, count), math.inf
    for end in range(max(ends[0], 4), min(ends[1], count - 2) + 1):
        grey, square = sums[0, end], sums[1, end]
        after = _cost(count - end, sums[0, count] - grey, sums[1, count] - square, floor)
        candidates = min(last, end - 2) + 1 - first
        for at in range(candidates):
            hand = _cost(end - first - at, grey - greys[at], square - squares[at], floor)
            totals[at] = before[at] + hand + after
        for at in range(candidates):
            if totals[at] < least:
                best, least = (first + at, end), totals[at]
    return best


@inlined
def _cost(count: int, greys: float, squares: float, floor: float) -> float:
    variance = max(squares / count - (greys / count) ** 2, 0.0)
    return float(count * log(float32(variance + floor)))


@kernel
def boundary_evidence(profiles: Singles, floor: float32) -> Singles:
    """The same likelihood for one boundary at a time, in every column at once.

    It is the gain in log-likelihood, per sample, from a boundary before each row: negative where
    the profile darkens, and zero within `REACH` of its ends.
    """
    samples, count = profiles.shape
    means, variances = np.empty(profiles.shape, float32), np.empty(profiles.shape, float32)
    for first in range(samples - REACH + 1):
        for at in range(count):
            base, total, squares = profiles[first, at], float32(0), float32(0)
            for further in range(1, REACH):
                rise = profiles[first + further, at] - base  # small, so single precision will do
                total, squares = total + rise, squares + rise * rise
            mean = total / float32(REACH)
            means[first, at] = base + mean
            variances[first, at] = squares / float32(REACH) - mean * mean + floor
    evidence = np.zeros(profiles.shape, float32)
    for first in range(samples - 2 * REACH + 1):
        for at in range(count):
            before, after = variances[first, at], variances[first + REACH, at]
            step = means[first + REACH, at] - means[first, at]
            whole = (before + after) / float32(2) + step * step / float32(4)
            gain = log(whole * whole / (before * after)) / float32(4)
            evidence[first + REACH, at] = gain if step >= 0 else -gain
    return evidence


@kernel
def subsample_edge(profile: Singles, boundary: int, reach: int) -> tuple[float, float, float]:
    """The steepest step within `reach` of a boundary: its place, slope and softness.

    A lens spreads an edge over several samples, and the likelihood gives all of them to the
    segment with the larger variance. The edge itself is at the middle of that ramp.
    Softness is the share of the slope that is left two samples away, on its sharper side.
    """
    steepest, slope = _steepest(
        profile, max(boundary - reach, 4), min(boundary + reach, len(profile) - 4)
    )
    if slope == 0:
        return boundary - 0.5, 0.0, 1.0
    softness = min(_slope(profile, steepest - 2) / slope, _slope(profile, steepest + 2) / slope)
    return steepest - 0.5 + _centre_of_ramp(profile, steepest), slope, softness


@inlined
def _centre_of_ramp(profile: Singles, step: int) -> float:
    """In samples from `step`. A lens blurs light, not grey, so the ramp is even only in light."""
    light, middle = np.empty(_RAMP, float32), _RAMP // 2
    for at in range(_RAMP):
        light[at] = profile[min(max(step - middle + at, 0), len(profile) - 1)]
    for at in range(len(light)):
        light[at] = exp(float32(GAMMA) * log(light[at]))
    at, peak = _steepest(light, middle - 1, middle + 1)
    if peak == 0:
        return 0.0
    before, after = _slope(light, at - 1), _slope(light, at + 1)
    vertex = 0.5 * (after - before) / peak / max(2 - (before + after) / peak, 1e-9)
    # A rounded finger darkens towards its rim, and that slope drags the peak its way.
    lopsided = ((light[at + 5] - light[at + 2]) - (light[at - 3] - light[at - 6])) / 3 / peak
    return float(at - middle + _within_half(vertex) - SHADING_PULL * _within_half(lopsided))


@inlined
def _steepest(profile: Singles, first: int, last: int) -> tuple[int, float]:
    steepest, slope = first, 0.0
    for step in range(first, last + 1):
        if abs(_slope(profile, step)) > abs(slope):
            steepest, slope = step, _slope(profile, step)
    return steepest, slope


@inlined
def _within_half(value: float) -> float:
    return min(max(value, -0.5), 0.5)


@inlined
def _slope(profile: Singles, step: int) -> float:
    """Between samples `step - 1` and `step`, lightly smoothed."""
    return float(profile[step + 1] + profile[step] - profile[step - 1] - profile[step - 2]) / 4
