"""A spoilt backup restores whole, or leaves the folder as it was."""

import io
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import strategies as st

from appliance.files import sealed
from appliance.matching.template import Template
from appliance.store import backup
from appliance.store.home import DATABASE, open_home
from tests.acts import ACT, enrol
from tests.attendance.office import Office
from tests.soak.fuzz.cases import TEXTS, fuzz, mutated, refusals

PASSPHRASE = "a passphrase that is long"
PAGE_BYTES = 4096


@pytest.fixture(scope="module")
def door(tmp_path_factory, millimetres):
    office = Office(tmp_path_factory.mktemp("door")).punch("03-03 08:00 in, 03-03 16:00 out")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sealed, "WORK", 16)
        key, path = sealed.sealing_key(PASSPHRASE), office.folder / "backup"
        with open_home(office.home) as home:
            enrol(home, "0042", Template.of([millimetres(1)]))
            backup.back_up(home, path, key, ACT)
            held = held_by(home)
        with path.open("rb") as file:
            sealed.unseal(file, plain := io.BytesIO(), PASSPHRASE)
        yield Door(
            office=office, key=key, file=path.read_bytes(), plain=plain.getvalue(), held=held
        )


class Door(SimpleNamespace):
    def __repr__(self):
        return "a door"


def held_by(home):
    people = [*home.people.listed(None, 100)]
    hands = [str(home.templates.hand_of(x.uuid)) for x in people if home.templates.has(x.uuid)]
    punches = [home.timebook.ledger(x.uuid, 0, 1 << 32).punches for x in people]
    return people, hands, punches, home.settings.model_dump()


def restored(door, content):
    """The folder that it was restored over; or None, if it was refused and that is as it was."""
    spare, path = door.office.folder / "spare", door.office.folder / "spoilt"
    shutil.rmtree(spare, ignore_errors=True)
    shutil.copytree(door.office.home, spare)
    path.write_bytes(content)
    with refusals() as refused:
        backup.restore(path, spare, PASSPHRASE, ACT, replace=True)
    assert not refused or files_in(spare) == files_in(door.office.home)
    return None if refused else spare


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def check_sealed(door, plain):
    """As if it had been damaged before it was sealed. What is restored must be a sound database."""
    sealed.seal(io.BytesIO(plain), content := io.BytesIO(), door.key)
    if spare := restored(door, content.getvalue()):
        with open_home(spare) as home:
            assert home.database.value("PRAGMA quick_check") == "ok"


def test_the_sample_restores(door):
    with open_home(restored(door, door.file)) as home:
        assert held_by(home) == door.held


@fuzz(500, st.sampled_from([100, None]), st.data())
def test_any_change_to_the_file_is_refused(door, within, data):
    start = door.file[:within]
    content = data.draw(mutated(start)) + door.file[len(start) :]
    assert bool(restored(door, content)) == (content == door.file)


@fuzz(100, st.data())
def test_sealed_garbage(door, data):
    check_sealed(door, data.draw(st.binary() | mutated(door.plain)))


@fuzz(400, st.randoms(use_true_random=True))
def test_a_sealed_database_with_a_few_bytes_wrong(door, chance):
    plain = bytearray(door.plain)
    for _ in range(chance.choice((1, 3, 10))):
        # A page's header is at its start, and it fills from its end.
        page = chance.randrange(0, len(plain), PAGE_BYTES)
        place = chance.choice((chance.randrange(12), chance.randrange(-300, 100) % PAGE_BYTES))
        plain[page + place] = chance.randrange(256)
    check_sealed(door, plain)


STATEMENTS = st.sampled_from(
    (
        "UPDATE carried SET content = CAST(:value AS BLOB) WHERE name = :name",
        "UPDATE carried SET name = :value WHERE name = :name",
        "DELETE FROM carried WHERE name = :name",
        "DELETE FROM {table}",
        "DROP TABLE {table}",
        "PRAGMA user_version = {number}",
        "PRAGMA application_id = {number}",
    )
)


@fuzz(300, STATEMENTS, st.none() | TEXTS, st.sampled_from(backup.CARRIED), st.data())
def test_a_sealed_database_with_something_missing(door, statement, value, name, data):
    (path := door.office.folder / DATABASE).write_bytes(door.plain)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        table = data.draw(st.sampled_from([x for (x,) in tables if not x.startswith("sqlite")]))
        statement = statement.format(table=table, number=data.draw(st.integers(-2, 20)))
        database.execute(statement, {"value": value, "name": name})
    check_sealed(door, path.read_bytes())
