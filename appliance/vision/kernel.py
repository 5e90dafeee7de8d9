"""The one way in which vision's loops are compiled."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering sums lets loops vectorise. NaN keeps its meaning: it marks what is missing.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    compile_function = numba.njit(cache=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(Function, compile_function(function))


def _cache_folder() -> Path:
    """One for each state of the kernels: Numba misses a change to a kernel in another file."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"@kernel" in source))
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).with_name("__pycache__")
    return Path(root, digest.hexdigest()[:16])


vars(numba.config)["CACHE_DIR"] = str(_cache_folder())
