import os
import stat
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from appliance.access.settings import Settings
from appliance.access.stamp import ClockSource
from appliance.errors import HandgateError
from appliance.files import sealed
from appliance.files.sealed import sealing_key
from appliance.files.toml import toml_text
from appliance.geometry.rig import Exposure
from appliance.matching.template import Template
from appliance.simulator.reference import reference_rig
from appliance.store import backup
from appliance.store.drafts import draft_folder, drop_abandoned_drafts
from appliance.store.home import create_home, exclusively, open_home
from tests.acts import ACT, enrol, uuid_of

PASSPHRASE = "crème brûlée à gogo"


@pytest.fixture
def door(tmp_path, millimetres):
    create_home(tmp_path / "door", Settings(timezone="Asia/Tokyo"), reference_rig())
    (tmp_path / "door/wiring.toml").write_text("the first unit's")
    with open_home(tmp_path / "door") as home:
        enrol(home, "0042", Template.of([millimetres(1)]))
        yield home


@pytest.fixture
def file(door, tmp_path, monkeypatch):
    monkeypatch.setattr(sealed, "WORK", 16)
    backup.back_up(door, tmp_path / "backup", sealing_key(PASSPHRASE), ACT)
    return tmp_path / "backup"


def restore(file, folder, passphrase=PASSPHRASE, replace=False):
    return backup.restore(file, folder, passphrase, ACT, replace)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_commands_move_a_running_terminal_onto_a_spare(handgate, door, tmp_path, millimetres):
    spare, file, passphrase = tmp_path / "spare", tmp_path / "backup", tmp_path / "passphrase"
    own_rig = reference_rig().model_copy(update={"exposure": Exposure()})
    create_home(spare, Settings(timezone="UTC"), own_rig)
    passphrase.write_text(PASSPHRASE)
    with exclusively(door.folder):
        handgate("backup", file, "--home", door.folder, "--passphrase-file", passphrase, check=True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not any(x in file.read_bytes() for x in (b"0042", b"Tokyo", b"SQLite"))
    # As Notepad saves it, with a Mac's accents.
    passphrase.write_bytes("\ufeffcre\u0300me bru\u0302le\u0301e a\u0300 gogo\r\n".encode())
    handgate("restore", file, "--home", spare, "--passphrase-file", passphrase, check=True)
    with open_home(spare) as home:
        assert (home.settings.timezone, toml_text(home.rig)) == ("Asia/Tokyo", toml_text(own_rig))
        np.testing.assert_equal(home.templates.hand_of(uuid_of(home, "0042")), millimetres(1))
        _, enrolled, restored = home.journal.entries()
        assert not [*home.journal.faults()]
    assert (restored.record.outcome, restored.epoch != enrolled.epoch) == ("restored", True)
    assert not (spare / "wiring.toml").exists()
    assert (door.folder / "master.key").read_bytes() not in (spare / "handgate.db").read_bytes()


def test_a_weak_passphrase_or_a_name_in_use_is_refused(handgate, door, file, tmp_path):
    before = file.read_bytes()
    for path, passphrase, message in (
        (tmp_path / "new", "short", "at least 12"),
        (file, PASSPHRASE, "already exists"),
    ):
        (tmp_path / "passphrase").write_text(passphrase)
        options = ("--home", door.folder, "--passphrase-file", tmp_path / "passphrase")
        assert message in handgate("backup", path, *options).stderr
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "passphrase", "message"),
    [
        (lambda whole: whole, "the wrong passphrase", "another passphrase"),
        (lambda whole: whole[:-1], PASSPHRASE, "damaged"),
        (lambda whole: whole[:20], PASSPHRASE, "damaged"),
        (lambda whole: whole[:-99] + bytes(9) + whole[-90:], PASSPHRASE, "damaged"),
        (lambda whole: whole.replace(b" 1\n", b" 2\n", 1), PASSPHRASE, "newer Handgate"),
        (lambda whole: b"", PASSPHRASE, "not a Handgate backup"),
    ],
)
def test_a_backup_that_will_not_open_changes_nothing(file, tmp_path, spoil, passphrase, message):
    create_home(tmp_path / "spare", Settings(timezone="UTC"), reference_rig())
    before = contents(tmp_path / "spare")
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(HandgateError, match=message):
        restore(file, tmp_path / "spare", passphrase)
    assert contents(tmp_path / "spare") == before


def test_people_are_replaced_only_on_request_and_then_kept_aside(door, file, millimetres):
    enrol(door, "later", Template.of([millimetres(2)]))
    door.database.close()
    with pytest.raises(HandgateError, match=r"people of its own \(2\)"):
        restore(file, door.folder)
    with pytest.raises(HandgateError, match="already running"), exclusively(door.folder):
        restore(file, door.folder, replace=True)
    done = restore(file, door.folder, replace=True)
    with open_home(done.set_aside) as old, open_home(door.folder) as new:
        assert (len([*old.people]), len([*new.people]), done.people) == (2, 1, 1)
    assert (door.folder / "wiring.toml").read_text() == "the first unit's"


def test_a_corrupt_database_is_mended_by_a_restore(door, file):
    door.database.close()
    (door.folder / "handgate.db").write_bytes(os.urandom(9000))
    assert restore(file, door.folder).people == 1


def test_every_commit_is_synced(door):
    assert list(door.database.rows("PRAGMA synchronous")) == [(2,)]


@pytest.mark.parametrize("key", [bytes(32), b"", None])
def test_a_damaged_key_alone_is_put_back_and_nothing_since_is_lost(door, file, millimetres, key):
    enrol(door, "later", Template.of([millimetres(2)]))
    door.database.close()
    (door.folder / "master.key").unlink()
    if key is not None:
        (door.folder / "master.key").write_bytes(key)
    with pytest.raises(HandgateError, match="takes the key alone"), open_home(door.folder):
        pass
    assert restore(file, door.folder) == ["master.key"]
    with open_home(door.folder) as home:
        np.testing.assert_equal(home.templates.hand_of(uuid_of(home, "later")), millimetres(2))


def test_damaged_settings_alone_are_put_back(door, file):
    (door.folder / "config.toml").write_bytes(b"\xff")
    assert restore(file, door.folder) == ["config.toml"]
    with open_home(door.folder) as home:
        assert home.settings.timezone == "Asia/Tokyo"
    assert (door.folder / "config.toml.damaged").read_bytes() == b"\xff"


def test_only_a_confirmation_takes_the_last_trusted_time_back_and_no_restore_moves_it(
    door, tmp_path
):
    def act(year):
        utc = datetime(year, 1, 1, tzinfo=UTC)
        return ACT._replace(stamp=replace(ACT.stamp, utc=utc, source=ClockSource.NTP))

    door.database.change("UPDATE terminal SET last_trusted = 'damaged'")
    assert door.journal.last_trusted_time() is None
    for year in (2040, 2030):
        door.journal.note(act(year), "lockdown")
    assert door.journal.last_trusted_time().year == 2040
    door.journal.confirm_clock(act(2030))
    backup.back_up(door, tmp_path / "again", sealing_key(PASSPHRASE), act(2030))
    backup.restore(tmp_path / "again", tmp_path / "spare", PASSPHRASE, act(2050), False)
    with open_home(tmp_path / "spare") as spare:
        assert spare.journal.last_trusted_time().year == 2030


def test_another_terminals_key_is_never_put_in_place(file, tmp_path, millimetres):
    create_home(other := tmp_path / "other", Settings(timezone="UTC"), reference_rig())
    with open_home(other) as home:
        enrol(home, "7", Template.of([millimetres(2)]))
    (other / "master.key").write_bytes(bytes(32))
    with pytest.raises(HandgateError, match="people of its own"):
        restore(file, other)
    assert (other / "master.key").read_bytes() == bytes(32)


def test_a_draft_that_a_power_cut_left_is_dropped_and_one_in_use_is_not(door):
    (left := door.folder / ".draft-left").mkdir()
    (left / "handgate.db").write_bytes(b"templates")
    with draft_folder(door.folder, 0) as in_use:
        (in_use / "handgate.db").write_bytes(b"templates")
        drop_abandoned_drafts(door.folder)
        assert (left.exists(), in_use.exists()) == (False, True)


def test_nothing_is_committed_to_a_database_that_has_been_deleted(door):
    (door.folder / "handgate.db").unlink()
    with pytest.raises(HandgateError, match="deleted or replaced"):
        door.journal.note(ACT, "lockdown")


def test_what_is_set_aside_opens_although_the_unit_keeps_its_rig(door, tmp_path):
    own_rig = reference_rig().model_copy(update={"exposure": Exposure()})
    create_home(tmp_path / "spare", Settings(timezone="UTC"), own_rig)
    backup.back_up(door, tmp_path / "again", sealing_key(PASSPHRASE), ACT)
    with open_home(restore(tmp_path / "again", tmp_path / "spare").set_aside) as old:
        assert old.rig.digest == own_rig.digest
