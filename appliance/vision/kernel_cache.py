"""Compiled kernels on disk, each under a checksum of itself and of what it was made from.

Numba's own cache runs whatever a damaged file holds, misses a change in another source file, and
loads the whole compiler to read a file, which takes longer than all the rest of a start.
"""

import hashlib
import inspect
import logging
import os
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
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).parent.parent
_CHECKSUM_BYTES = hashlib.sha256().digest_size

log = logging.getLogger(__name__)
unsaved: list[str] = []  # the kernels that were compiled, and will have to be again


class KernelCache(NullCache):  # type: ignore[misc]
    """A file that is stale or damaged counts as absent, so that kernel is compiled again."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._source = Path(inspect.getfile(function))
        self._made_from = _SHARED_AT_IMPORT + self._source.read_bytes()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        name = self._file_name(sig, target_context)
        for folder in folders():
            try:
                content = (folder / name).read_bytes()
            except OSError:
                continue
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == self._checksum(name, code):
                return _rebuilt(target_context, *pickle.loads(code))
        _say_once("compiling vision's kernels, which is needed once; it can take minutes")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        assert not cres.library.has_dynamic_globals, "it holds an address in this process"
        if self._made_from != _shared_sources() + self._source.read_bytes():
            unsaved.append(self._name)  # upgraded meanwhile: it may be a mix of two versions
            return
        name, code = self._file_name(sig, cres.target_context), dumps(cres._reduce()[:-1])
        for folder in folders():
            try:  # not atomic, and not synced: a file that is cut short fails its checksum
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(self._checksum(name, code) + code)
            except OSError as error:
                cause = f"{folder}: {error.strerror}"
            else:
                return
        unsaved.append(self._name)
        _say_once(f"cannot save kernels in {cause}; NUMBA_CACHE_DIR can name another folder")

    def _file_name(self, types: Any, target_context: Any) -> str:
        variant = f"{tuple(types)} {target_context.codegen().magic_tuple()} {sys.version_info[:2]}"
        return f"{self._name}-{hashlib.sha256(variant.encode()).hexdigest()[:16]}.kernel"

    def _checksum(self, name: str, code: bytes) -> bytes:
        return hashlib.sha256(self._made_from + name.encode() + code).digest()


def folders() -> list[Path]:
    """Each is read, and the first that can be is written."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "handgate")]
    own = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return [Path(__file__).with_name("__pycache__"), Path(own, "handgate")]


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
def _say_once(message: str) -> None:
    log.warning("%s", message)


def _shared_sources() -> bytes:
    """A kernel holds copies of the kernels and constants that it uses, from any of these."""
    paths = sorted([*_PACKAGE.glob("geometry/*.py"), *_PACKAGE.glob("vision/**/*.py")])
    versions = f"{numba.__version__} {llvmlite.__version__} {np.__version__}".encode()
    return hashlib.sha256(versions + b"".join(map(Path.read_bytes, paths))).digest()


_SHARED_AT_IMPORT = _shared_sources()
