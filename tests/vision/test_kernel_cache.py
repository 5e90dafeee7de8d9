"""Each start is a process of its own, as a cache only matters from one to the next."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import appliance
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


def start(folder, **settings):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)} | settings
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


CONSTANT = """
from pathlib import Path
from appliance.geometry.landmarks import COUNT
from appliance.vision.kernel import kernel

@kernel
def count():
    return COUNT

if Path("upgrade").exists():
    Path("upgrade").replace("appliance/geometry/landmarks.py")
print(count(), sum(count.stats.cache_hits.values()))
"""


@pytest.fixture
def checkout(tmp_path):
    """A copy of the package, with a kernel that holds a constant from another file."""
    ignored = shutil.ignore_patterns("__pycache__", "models")
    shutil.copytree(Path(appliance.__file__).parent, tmp_path / "appliance", ignore=ignored)
    (tmp_path / "kernels.py").write_text(CONSTANT)
    return tmp_path


def test_a_change_in_another_file_is_noticed(checkout):
    assert [start(checkout), start(checkout)] == ["56 0", "56 1"]
    (checkout / "appliance/geometry/landmarks.py").write_text("COUNT = 7")
    assert start(checkout) == "7 0"


def test_an_upgrade_during_a_start_leaves_no_old_code_behind(checkout):
    (checkout / "upgrade").write_text("COUNT = 7")
    assert [start(checkout), start(checkout)] == ["56 0", "7 0"]


def test_the_users_cache_serves_where_the_packages_cannot_be_written(checkout):
    (checkout / "appliance/vision/__pycache__").touch()
    settings = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(checkout / "own")}
    assert [start(checkout, **settings) for _ in range(2)] == ["56 0", "56 1"]


def test_a_terminal_starts_on_a_damaged_cache_and_mends_it(handgate, tmp_path):
    assert handgate("compile").returncode == 0
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    shutil.copytree(next(filter(Path.is_dir, kernel_cache.folders())), tmp_path / "handgate")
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
