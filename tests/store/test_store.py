import sqlite3
from contextlib import closing

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.keywrap import aes_key_wrap

from appliance.access.records import Outcome, Record
from appliance.access.settings import Settings
from appliance.errors import HandgateError
from appliance.geometry import scheme
from appliance.geometry.rig import Rig
from appliance.hardware.clock import SystemClock
from appliance.matching import upgrades
from appliance.matching.adaptation import after_accept
from appliance.matching.template import Template
from appliance.store.database import Database
from appliance.store.home import DATABASE, KEY, create_home, open_home
from appliance.store.schema import MIGRATIONS
from appliance.store.templates import Templates
from appliance.store.vault import KEY_BYTES, NONCE_BYTES, Vault
from tests.acts import enrol, uuid_of

STAMP = SystemClock().stamp()


@pytest.fixture
def folder(tmp_path):
    create_home(tmp_path / "a home?", Settings(timezone="UTC"), Rig(mm_per_pixel=0.25))
    return tmp_path / "a home?"


@pytest.fixture
def home(folder, millimetres):
    with open_home(folder) as home:
        enrol(home, "0042", Template.of([millimetres(1)]))
        yield home


@pytest.fixture
def sql(folder):
    with closing(sqlite3.connect(folder / DATABASE, isolation_level=None)) as connection:
        yield connection.execute


def template_of(home, typed_id):
    return home.templates.of(uuid_of(home, typed_id))


def test_a_template_comes_back_exactly_with_its_gaps(home, folder, millimetres):
    with_gap = millimetres(2)
    with_gap[3] = np.nan
    enrol(home, "43", Template.of([with_gap]))
    with open_home(folder) as reopened:
        np.testing.assert_array_equal(template_of(reopened, "43").millimetres, with_gap)
        np.testing.assert_array_equal(template_of(reopened, "0042").millimetres, millimetres(1))
        assert uuid_of(reopened, "042") is None


def test_a_template_keeps_its_history(home, millimetres):
    person = uuid_of(home, "0042")
    changed = Template(
        millimetres(1, 1), millimetres(1), (millimetres(1, 2),) * 2, (millimetres(1, 3),)
    )
    np.testing.assert_equal(home.templates.hand_of(person), millimetres(1))
    home.templates.adapt(person, changed)
    np.testing.assert_equal(vars(home.templates.of(person)), vars(changed))
    np.testing.assert_equal(home.templates.hand_of(person), millimetres(1, 1))


def test_one_damaged_template_does_not_hide_the_others(home, sql, millimetres, caplog):
    sql("UPDATE templates SET sealed = x'00'")
    enrol(home, "7", Template.of([millimetres(2)]))
    searched = [match.person for match in home.galleries.whole().nearest(millimetres(1))]
    assert searched == [*dict(home.templates)] == [uuid_of(home, "7")]
    home.galleries.whole()
    assert caplog.messages == ["templates that will not open: 1; enrol them again"]


def test_a_new_scheme_strands_nobody(home, matcher, millimetres, monkeypatch):
    """The next scheme gives every bend a new meaning."""
    bends = [name for names in scheme.BENDS.values() for name in names]
    monkeypatch.setattr(scheme, "VERSION", scheme.VERSION + 1)
    monkeypatch.setitem(upgrades.REDEFINED, scheme.VERSION, set(bends))
    redefined = np.isin(scheme.NAMES, bends)
    owner = np.where(redefined, -millimetres(1), millimetres(1, 1))
    assert not matcher.accepts(matcher.distance(millimetres(1), owner))

    template = template_of(home, "0042")
    assert np.isnan(template.millimetres).tolist() == redefined.tolist()
    assert matcher.accepts(matcher.distance(template.millimetres, owner))
    assert not matcher.accepts(matcher.distance(template.millimetres, millimetres(2)))
    for _ in range(2):
        template = after_accept(matcher, template_of(home, "0042"), owner)
        home.templates.adapt(uuid_of(home, "0042"), template)
    expected = np.where(redefined, matcher.probe([owner]), millimetres(1))
    assert template_of(home, "0042").enrolled == pytest.approx(expected, nan_ok=True)
    assert np.isnan(expected).sum() < 5


def test_a_template_from_a_later_scheme_is_refused(home, monkeypatch):
    monkeypatch.setattr(scheme, "VERSION", scheme.VERSION - 1)
    with pytest.raises(HandgateError, match="newer Handgate: upgrade"):
        template_of(home, "0042")


@pytest.mark.parametrize("plain", [b'{"scheme": 2}', b"\0\2no header"])
def test_a_template_in_another_format_is_refused(plain):
    key, nonce = bytes(KEY_BYTES), bytes(NONCE_BYTES)
    sealed = nonce + AESGCM(key).encrypt(nonce, plain, b"someone")
    with pytest.raises(HandgateError, match="another version"):
        Vault(key).unseal(aes_key_wrap(key, key), sealed, "someone")


def test_enrolling_again_keeps_the_person_and_replaces_the_template(home, millimetres):
    enrol(home, "0042", Template.of([millimetres(2)]))
    assert len({entry.record.person for entry in home.journal.entries()}) == 1
    np.testing.assert_array_equal(template_of(home, "0042").millimetres, millimetres(2))


def test_no_measurement_is_readable_on_disk(home, folder, millimetres):
    stored = b"".join(path.read_bytes() for path in folder.iterdir())
    assert b"0042" in stored
    first = millimetres(1)[0]
    assert not any(each in stored for each in (b"width", str(first)[:8].encode(), first.tobytes()))


def test_only_its_owner_can_read_a_home(home, folder):
    assert not any(path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()])


def test_a_template_moved_to_another_person_does_not_open(home, sql, millimetres):
    enrol(home, "7", Template.of([millimetres(2)]))
    sql("UPDATE templates SET (slot, sealed) = (SELECT slot, sealed FROM templates)")
    with pytest.raises(HandgateError, match="damaged"):
        [template_of(home, typed_id) for typed_id in ("7", "0042")]


def test_another_key_opens_nothing(home, folder):
    with pytest.raises(HandgateError, match="terminal's key"):
        Templates(home.database, Vault(bytes(32))).of(home.people.with_id("0042").uuid)
    (folder / KEY).write_bytes(bytes(32))
    with pytest.raises(HandgateError, match="is another terminal's"), open_home(folder):
        pass


def test_an_enrolment_that_cannot_be_journalled_leaves_nothing(home, sql, millimetres):
    sql("CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    with pytest.raises(HandgateError, match="disk full"):
        enrol(home, "7", Template.of([millimetres(2)]))
    assert uuid_of(home, "7") is None


def test_the_journal_keeps_events_in_order_with_their_stamps(home):
    record = Record(Outcome.REJECTED, "someone", {"distance": 1.5})
    home.journal.append(record, STAMP)
    *_, first, second = home.journal.entries()
    assert (second.sequence, second.epoch) == (first.sequence + 1, first.epoch)
    assert (second.record, second.stamp) == (record, STAMP)


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM events",
        "UPDATE events SET person = 'x'",
        "REPLACE INTO events SELECT sequence, epoch, utc, clock_source, boot_id, monotonic,"
        " outcome, person, details, actor, seal, door, origin FROM events",
    ],
)
def test_the_journal_is_append_only(home, sql, change):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(change)


def test_a_migration_keeps_the_data_and_an_older_release_then_refuses_it(home, folder, sql):
    Database(folder / DATABASE, [*MIGRATIONS, ["ALTER TABLE people ADD more TEXT"]]).close()
    assert sql("SELECT id, more FROM people").fetchall() == [("0042", None)]
    with pytest.raises(HandgateError, match="newer Handgate"):
        Database(folder / DATABASE)


def test_a_migration_that_fails_changes_nothing(home, folder, sql):
    with pytest.raises(HandgateError, match="syntax error"):
        Database(folder / DATABASE, [*MIGRATIONS, ["DROP TABLE templates", "nonsense"]])
    assert sql("SELECT count(*) FROM templates").fetchone() == (1,)
    assert sql("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (DATABASE, b"", "is empty"),
        (DATABASE, b"x" * 999, "not a database"),
        (KEY, b"x", "is damaged"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(folder, name, content, message):
    (folder / name).write_bytes(content)
    with pytest.raises(HandgateError, match=f"{name}.*{message}"), open_home(folder):
        pass
    assert (folder / name).read_bytes() == content


def test_another_programs_database_is_refused(folder, sql):
    sql("PRAGMA application_id = 0")
    with pytest.raises(HandgateError, match="not the database of any Handgate release"):
        Database(folder / DATABASE)
