"""Single-precision log and exp, as plain arithmetic: a call to libm cannot vectorise."""

import math

import numpy as np
from numpy import float32, int32

from appliance.vision.kernel import inlined

_MANTISSA_BITS, _BIAS = 23, 127
_ROOT_HALF = int(float32(math.sqrt(0.5)).view(int32))
_LN_2 = float32(math.log(2))
_ATANH_SERIES = tuple(float32(2 / order) for order in (7, 5, 3, 1))
_EXP_SERIES = tuple(float32(1 / math.factorial(order)) for order in range(6, -1, -1))
_LEAST_POWER = float32(-80)  # its exponential is still a normal number


@inlined
def log(value: float32) -> float32:
    """Of a positive number; zero gives about -88."""
    bits = float32(value).view(int32)
    octaves = int32(int32(bits - _ROOT_HALF) >> _MANTISSA_BITS)
    rest = int32(bits - (octaves << _MANTISSA_BITS)).view(float32)  # from √½ to √2
    ratio = (rest - float32(1)) / (rest + float32(1))
    return float32(float32(octaves) * _LN_2 + ratio * _polynomial(_ATANH_SERIES, ratio * ratio))


@inlined
def exp(power: float32) -> float32:
    """Of a number under 88."""
    power = max(power, _LEAST_POWER)
    octaves = np.rint(power / _LN_2)
    scale = int32((int32(octaves) + _BIAS) << _MANTISSA_BITS).view(float32)
    return float32(scale * _polynomial(_EXP_SERIES, power - octaves * _LN_2))


@inlined
def _polynomial(coefficients: tuple[float32, ...], value: float32) -> float32:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * value + coefficient
    return total
