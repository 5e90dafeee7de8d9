"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from appliance.vision.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering sums lets loops vectorise. NaN keeps its meaning: it marks what is missing.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    return _compiled(function, inline=False)


def inlined(function: Function) -> Function:
    """A kernel for use inside a loop: a call there would keep the loop from vectorising."""
    return _compiled(function, inline=True)


def _compiled(function: Function, inline: bool) -> Function:
    options: dict[str, Any] = {"forceinline": inline, "no_cfunc_wrapper": True}
    dispatcher = numba.njit(fastmath=_FAST_MATH, error_model="numpy", **options)(function)
    vars(dispatcher)["_cache"] = KernelCache(function)
    return cast(Function, dispatcher)
