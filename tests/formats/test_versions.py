"""A format changes only with its version, and one from a later release is left alone."""

import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest

from appliance.errors import HandgateError
from appliance.files import sealed
from appliance.geometry import rig, scheme
from appliance.links.site import server
from appliance.store.database import Database
from appliance.store.home import DATABASE, RIG, open_home
from appliance.store.schema import MIGRATIONS
from tests.formats import releases
from tests.formats.releases import Release, each_release

UPGRADE = "from a newer Handgate: upgrade this one$"


@pytest.fixture
def release():
    folder = releases.HERE / version("handgate")
    assert folder.is_dir(), "write this release's fixtures: see docs/formats.md"
    return Release(folder)


@pytest.fixture
def shell(release, tmp_path):
    shell = release.copy_home(tmp_path / "home")
    with open_home(shell.home):  # so that it has been migrated
        return shell


def contents(folder):
    """Merely opening the database makes its index and an empty log."""
    files = (each for each in folder.rglob("*") if each.is_file() and each.stat().st_size)
    return {each: each.read_bytes() for each in files if each.name != f"{DATABASE}-shm"}


def assert_is_refused(shell, *words):
    before = contents(shell.home)
    with pytest.raises(HandgateError, match=UPGRADE):
        shell(*words)
    assert contents(shell.home) == before


@each_release
def test_a_released_migration_never_changes(release):
    released = release.expected["migrations"]
    assert releases.migration_digests()[: len(released)] == released, "add a migration instead"


@each_release
def test_the_sites_schema_changes_only_with_its_version(release):
    released = release.expected["site"]
    is_the_same = releases.site_schema_digest() == released["schema"]
    assert released["version"] < server.VERSION or (
        released["version"] == server.VERSION and is_the_same
    ), "see docs/formats.md"


def test_a_newer_database_is_refused(shell):
    with closing(sqlite3.connect(shell.home / DATABASE)) as database:
        database.execute(f"PRAGMA user_version={len(MIGRATIONS) + 1}")
    assert_is_refused(shell, "people", "add", "100")


def test_a_newer_rig_is_refused(shell):
    (shell.home / RIG).write_text(f"version = {rig.VERSION + 1}\nsecond_mirror = true\n")
    assert_is_refused(shell, "refit", "--undo")


def test_a_newer_template_is_refused(shell, monkeypatch):
    monkeypatch.setattr(scheme, "VERSION", scheme.VERSION - 1)
    assert_is_refused(shell, "people", "export", "0042")


@pytest.mark.parametrize("newer", ["file", "database"])
def test_a_newer_backup_is_refused(release, shell, tmp_path, newer):
    (passphrase := tmp_path / "passphrase").write_text(release.expected["passphrase"])
    words = (tmp_path / "backup", "--passphrase-file", passphrase)
    with pytest.MonkeyPatch.context() as later:
        source = release.copy_home(tmp_path / "later")
        if newer == "file":
            later.setattr(sealed, "VERSION", b"%d\n" % (int(sealed.VERSION) + 1))
        else:
            later.setattr(Database.__init__, "__defaults__", ([*MIGRATIONS, []],))
        source("backup", *words)
    assert_is_refused(shell, "restore", *words, "--replace")
