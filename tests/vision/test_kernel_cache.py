"""Each start is a process of its own, as a cache only matters from one to the next."""

import os
import shutil
import subprocess
import sys

import pytest

from appliance.vision import kernel_cache

KERNELS = """
import numpy as np
from numba.core import event
from appliance.vision.kernel import kernel

@kernel
def inner(values):
    return np.sort(values)[-1] * 2

@kernel
def outer(values):
    return inner(values) + 1

with event.install_recorder("numba:compile") as recorder:
    results = inner(np.arange(4.0)), outer(np.arange(4.0))
names = {each.data["dispatcher"].__name__ for _, each in recorder.buffer}
print(*results, *sorted(names & {"inner", "outer"}))
"""
DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[:-100],
    "zeroed": lambda content: bytes(len(content)),
    "one bit flipped": lambda content: content[:999] + bytes([content[999] ^ 1]) + content[1000:],
}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    (folder / "kernels.py").write_text(KERNELS)
    assert start(folder) == "6.0 7.0 inner outer"
    return folder


@pytest.fixture
def folder(compiled, tmp_path):
    return shutil.copytree(compiled, tmp_path / "copy")


def start(folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-c", "import kernels"]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


@pytest.mark.parametrize("damage", DAMAGE)
def test_only_the_damaged_kernel_is_compiled_again_and_only_once(folder, damage):
    (file,) = folder.rglob("*outer*.kernel")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [start(folder), start(folder)] == ["6.0 7.0 outer", "6.0 7.0"]


def test_a_kernel_built_on_a_cached_one_stands_alone(folder):
    next(folder.rglob("*outer*.kernel")).unlink()
    start(folder)
    next(folder.rglob("*inner*.kernel")).unlink()
    assert start(folder) == "6.0 7.0 inner"


def test_one_kernels_file_is_not_taken_for_anothers(folder):
    shutil.copy(next(folder.rglob("*inner*.kernel")), next(folder.rglob("*outer*.kernel")))
    assert start(folder) == "6.0 7.0 outer"


def test_a_changed_source_is_compiled_again(folder):
    (folder / "kernels.py").write_text(KERNELS.replace("* 2", "* 30"))
    assert start(folder) == "90.0 91.0 inner outer"


def test_a_terminal_starts_on_a_damaged_cache_and_mends_it(handgate, tmp_path):
    assert handgate("compile").returncode == 0
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    script = "from appliance.vision.kernel_cache import folder; print(folder())"
    own = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    for file in kernel_cache.folder().glob("*.kernel"):
        shutil.copy(file, own.strip())
    damaged = [*tmp_path.rglob("*._peaks-*")]
    for file in damaged:
        file.write_bytes(b"")
    assert handgate("demo", "--headless", env=environment).returncode == 0
    assert any(file.stat().st_size for file in damaged)

    for file in damaged:
        file.unlink()
        file.mkdir()  # so that not even root can write it
    done = handgate("compile", env=environment)
    assert done.returncode == 1
    assert "cannot save kernels" in done.stderr
