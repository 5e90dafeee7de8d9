"""Jain's model of a grey profile: ground, hand and ground, each a level with Gaussian noise."""

import math

import numpy as np

from appliance.geometry.arrays import Floats
from appliance.vision.kernel import kernel

GAMMA = 2.2
SHADING_PULL = 1.5  # samples that an edge appears to move, per unit of lopsided slope
VARIANCE_FLOOR = 4.0  # a saturated segment has no variance, and would be infinitely likely


@kernel
def most_likely_segments(
    profile: Floats, starts: tuple[int, int], ends: tuple[int, int], floor: float = VARIANCE_FLOOR
) -> tuple[int, int]:
    """The hand's samples, `profile[start:end]`, at the global minimum of Jain's equation 7.

    `starts` and `ends` give each boundary's least and greatest value. A segment has at least
    two samples. With each segment's own mean and variance put in, the equation leaves the sum
    of count x log(variance), and running sums give any segment's term at once.
    """
    count, sums = len(profile), _running_sums(profile)

    def cost(first: int, last: int) -> float:
        return (last - first) * math.log(_variance(sums, first, last) + floor)

    before = np.array([cost(0, max(start, 1)) for start in range(min(starts[1], count) + 1)])
    best, least = (0, count), math.inf
    for end in range(max(ends[0], 4), min(ends[1], count - 2) + 1):
        after = cost(end, count)
        for start in range(max(starts[0], 2), min(starts[1], end - 2) + 1):
            total = before[start] + cost(start, end) + after
            if total < least:
                best, least = (start, end), total
    return best


@kernel
def boundary_evidence(profile: Floats, reach: int, floor: float, evidence: Floats) -> None:
    """The same likelihood for one boundary at a time, over `reach` samples on each side of it.

    Fills `evidence[at]` with the gain in log-likelihood, per sample, from a boundary before
    `profile[at]`. It is negative where the profile darkens.
    """
    sums = _running_sums(profile)
    for at in range(reach, len(profile) - reach + 1):
        before, after = _variance(sums, at - reach, at), _variance(sums, at, at + reach)
        whole = _variance(sums, at - reach, at + reach)
        gain = math.log((whole + floor) ** 2 / ((before + floor) * (after + floor))) / 4
        evidence[at] = math.copysign(
            gain, sums[at + reach, 0] + sums[at - reach, 0] - 2 * sums[at, 0]
        )


@kernel
def _running_sums(profile: Floats) -> Floats:
    sums = np.zeros((len(profile) + 1, 2))
    for index, grey in enumerate(profile):
        sums[index + 1, 0], sums[index + 1, 1] = sums[index, 0] + grey, sums[index, 1] + grey * grey
    return sums


@kernel
def _variance(sums: Floats, first: int, last: int) -> float:
    mean = (sums[last, 0] - sums[first, 0]) / (last - first)
    return float(max((sums[last, 1] - sums[first, 1]) / (last - first) - mean * mean, 0.0))


@kernel
def subsample_edge(profile: Floats, boundary: int, reach: int) -> tuple[float, float, float]:
    """The steepest step within `reach` of a boundary: its place, slope and softness.

    A lens spreads an edge over several samples, and the likelihood gives all of them to the
    segment with the larger variance. The edge itself is at the middle of that ramp.
    Softness is the share of the slope that is left two samples away, on its sharper side.
    """
    steepest, slope = boundary, 0.0
    for step in range(max(boundary - reach, 4), min(boundary + reach, len(profile) - 4) + 1):
        if abs(_slope(profile, step)) > abs(slope):
            steepest, slope = step, _slope(profile, step)
    if slope == 0:
        return boundary - 0.5, 0.0, 1.0
    softness = min(_slope(profile, steepest - 2) / slope, _slope(profile, steepest + 2) / slope)
    return steepest - 0.5 + _centre_of_ramp(profile, steepest), slope, softness


@kernel
def _centre_of_ramp(profile: Floats, step: int) -> float:
    """In samples from `step`. A lens blurs light, not grey, so the ramp is even only in light."""
    around = profile[np.clip(np.arange(step - 7, step + 7), 0, len(profile) - 1)] ** GAMMA
    nudge = int(np.argmax(np.array([abs(_slope(around, at)) for at in (6, 7, 8)])))
    light = around[nudge : nudge + 12]
    before, peak, after = _slope(light, 5), _slope(light, 6), _slope(light, 7)
    if peak == 0:
        return 0.0
    vertex = 0.5 * (after - before) / peak / max(2 - (before + after) / peak, 1e-9)
    # A rounded finger darkens towards its rim, and that slope drags the peak its way.
    lopsided = ((light[11] - light[8]) - (light[3] - light[0])) / 3 / peak
    return float(nudge - 1 + _within_half(vertex) - SHADING_PULL * _within_half(lopsided))


@kernel
def _within_half(value: float) -> float:
    return min(max(value, -0.5), 0.5)


@kernel
def _slope(profile: Floats, step: int) -> float:
    """Between samples `step - 1` and `step`, lightly smoothed."""
    return float(profile[step + 1] + profile[step] - profile[step - 1] - profile[step - 2]) / 4
