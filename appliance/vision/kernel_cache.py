"""Compiled kernels on disk, each under a checksum of itself and of what it was made from.

Numba's own cache runs whatever a damaged file holds, misses a change in another source file, and
loads the whole compiler to read a file, which takes longer than all the rest of a start.
"""

import hashlib
import inspect
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from appliance.errors import HandgateError

_PACKAGE = Path(__file__).parent.parent
_CHECKSUM_BYTES = hashlib.sha256().digest_size

log = logging.getLogger(__name__)
unsaved: list[Path] = []


class KernelCache(NullCache):  # type: ignore[misc]
    """A file that is stale or damaged counts as absent, so that kernel is compiled again."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._source = Path(inspect.getfile(function))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        path = self._path(sig, target_context)
        try:
            content = path.read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != self._checksum(path, code):
            return None
        return _rebuilt(target_context, *pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        assert not cres.library.has_dynamic_globals, "it holds an address in this process"
        path, code = self._path(sig, cres.target_context), dumps(cres._reduce()[:-1])
        try:  # not atomic, and not synced: a file that is cut short fails its checksum
            path.write_bytes(self._checksum(path, code) + code)
        except OSError as error:
            if not unsaved:
                log.warning("cannot save kernels in %s: %s", path.parent, error.strerror)
            unsaved.append(path)

    def _path(self, types: Any, target_context: Any) -> Path:
        variant = f"{tuple(types)} {target_context.codegen().magic_tuple()} {sys.version_info[:2]}"
        return folder() / f"{self._name}-{hashlib.sha256(variant.encode()).hexdigest()[:16]}.kernel"

    def _checksum(self, path: Path, code: bytes) -> bytes:
        made_from = _shared_sources() + self._source.read_bytes()
        return hashlib.sha256(made_from + path.name.encode() + code).digest()


def _rebuilt(context: Any, library: Any, function: Any, *details: Any) -> Any:
    """As Numba would, less two things that a kernel does not need in order to run.

    Its bitcode is parsed only if another kernel is compiled against it. The Python environments of
    the functions that it calls were not saved: they would import the compiler, and SciPy.
    """
    name, kind, (machine_code, bitcode) = library
    rtsys.initialize(context)
    context.codegen()._engine._defined_symbols.add(function.llvm_cpython_wrapper_name)
    bare = name, kind, (machine_code, llvm.parse_assembly("").as_bitcode())
    result = CompileResult._rebuild(context, bare, function, *details, referenced_envs=())
    result.library._get_module_for_linking = lambda: llvm.parse_bitcode(bitcode)
    return result


@cache
def folder() -> Path:
    """Where Numba would write: under NUMBA_CACHE_DIR, beside this file, or in the user's cache."""
    try:
        return Path(FunctionCache(_shared_sources.__wrapped__).cache_path)
    except RuntimeError as error:
        raise HandgateError("set NUMBA_CACHE_DIR to a folder that can be written") from error


@cache
def _shared_sources() -> bytes:
    """A kernel holds copies of the kernels and constants that it uses, from any of these."""
    paths = sorted(
        path for part in ("geometry", "vision") for path in _PACKAGE.glob(f"{part}/**/*.py")
    )
    versions = f"{numba.__version__} {llvmlite.__version__} {np.__version__}".encode()
    return hashlib.sha256(versions + b"".join(map(Path.read_bytes, paths))).digest()
