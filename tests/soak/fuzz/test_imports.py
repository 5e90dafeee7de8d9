"""People and punches, from CSV, xlsx and attlog.dat, into a real store."""

import csv
import io
import shutil
from contextlib import contextmanager
from datetime import UTC, datetime
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import strategies as st
from openpyxl import Workbook

from appliance.attendance.punches import Direction, Punch
from appliance.files.dates import Order, read_date
from appliance.files.moments import readings_of
from appliance.files.punch_files import as_attlog
from appliance.office import people_import, punches_import
from appliance.office.choices import Occurrence
from appliance.store.home import open_home
from tests.acts import ACT
from tests.attendance.office import ZONE, Office
from tests.soak.fuzz.cases import TEXTS, fuzz, mutated, refusals

PEOPLE = [
    line.split(",")
    for line in (
        "id,name,level,enabled,entry,hand,card,pin,threshold,valid_from,valid_until,payroll_id",
        "0042,Ada King,user,yes,hand+pin,left,137:52078,2468,90,2025-01-01,25/12/2030,001001",
        "8,Zoë Ng,enroller,no,hand,right,51615453,,100%,3 Mar 2025,none,A17",
    )
]
PUNCHES = [
    line.split(",")
    for line in (
        "id,date,time,direction,job",
        "0042,2025-03-03,08:00,in,20",
        "0042,25/03/2025,5:00 pm,Clock Out,",
        "7,,2025-11-02T01:30:00-04:00,break,",
    )
]
ATTLOG = [
    ["     0042", "2025-03-03 08:00:00", "1", "0", "1", "20"],
    ["        7", "2025-03-04 17:00:59", "1", "1", "15", "0"],
]
ORDERS = st.sampled_from([None, *Order])


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def as_xlsx(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@st.composite
def with_odd_cells(draw, rows, separator=","):
    rows = [[*row] for row in rows]
    for _ in range(draw(st.integers(1, 2))):
        row = draw(st.sampled_from(rows[::-1]))
        column = draw(st.integers(0, len(row) - 1))
        changed = mutated(row[column].encode()).map(lambda x: x.decode(errors="replace"))
        row[column] = draw(TEXTS | changed)
    return as_csv(rows, separator)


@st.composite
def with_an_odd_part(draw, workbook):
    """Inside the archive, past its checksums."""
    with ZipFile(io.BytesIO(workbook)) as old, ZipFile(content := io.BytesIO(), "w") as new:
        odd = draw(st.just("xl/worksheets/sheet1.xml") | st.sampled_from(old.namelist()))
        for name in old.namelist():
            new.writestr(name, draw(mutated(old.read(name))) if name == odd else old.read(name))
    return content.getvalue()


def tables(rows):
    workbook = as_xlsx(rows)
    texts = with_odd_cells(rows) | with_odd_cells(rows, ";") | mutated(as_csv(rows))
    return st.one_of(
        st.tuples(st.just("file.csv"), texts),
        st.tuples(st.just("file.xlsx"), mutated(workbook) | with_an_odd_part(workbook)),
    )


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """Opens a new copy of a terminal that has two people."""
    office = Office(tmp_path_factory.mktemp("office"))

    @contextmanager
    def copy():
        folder = shutil.copytree(office.home, office.folder / "copy")
        try:
            with open_home(folder) as home:
                yield home
        finally:
            shutil.rmtree(folder)

    return copy


def everything(home):
    names = [*home.database.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    return {name: [*home.database.rows(f"SELECT * FROM {name}")] for (name,) in names}


def check_import(home, take, file, options):
    """It is refused and changes nothing; or it is taken, and a second time changes nothing."""
    (path := home.folder / file[0]).write_bytes(file[1])
    before = everything(home)
    with refusals() as refused:
        take(home, ACT, path, options)
    if not (refused or options.dry_run):
        before = everything(home)
        assert "0 added" in " ".join(take(home, ACT, path, options))
    assert everything(home) == before
    return not refused


def test_the_samples_are_taken(fresh):
    people = people_import.Options(None, True, False, False)
    punches = punches_import.Options(None, None, None, False, False)
    with fresh() as home:
        for name, form in (("file.csv", as_csv), ("file.xlsx", as_xlsx)):
            assert check_import(home, people_import.take, (name, form(PEOPLE)), people)
            assert check_import(home, punches_import.take, (name, form(PUNCHES)), punches)
        assert check_import(home, punches_import.take, ("a.dat", as_csv(ATTLOG, "\t")), punches)


@fuzz(700, tables(PEOPLE), ORDERS, st.booleans())
def test_people(fresh, file, order, re_enable):
    with fresh() as home:
        check_import(
            home, people_import.take, file, people_import.Options(order, True, re_enable, False)
        )
        for person in home.people.listed(None, 100):
            person.check()


PUNCH_OPTIONS = st.builds(
    punches_import.Options,
    ORDERS,
    st.sampled_from([None, *Occurrence]),
    st.sampled_from([None, None, 3, 4]),
    st.booleans(),
    st.sampled_from([False, False, False, True]),
)


@fuzz(700, tables(PUNCHES), PUNCH_OPTIONS)
def test_punches(fresh, file, options):
    with fresh() as home:
        check_import(home, punches_import.take, file, options)


@fuzz(700, with_odd_cells(ATTLOG, "\t") | mutated(as_csv(ATTLOG, "\t")), PUNCH_OPTIONS)
def test_attlog(fresh, content, options):
    with fresh() as home:
        check_import(home, punches_import.take, ("attlog.dat", content), options)


SUMMER = int(datetime(2025, 6, 1, tzinfo=UTC).timestamp())
PUNCHED = st.tuples(
    st.sampled_from(Direction).filter(lambda x: x != "transfer"), st.integers(0, 59)
)


@fuzz(200, st.dictionaries(st.integers(0, 10_000), PUNCHED, min_size=1), st.sampled_from("\t ,;"))
def test_an_attlog_comes_back_as_it_was_written(fresh, punched, separator):
    punches = [Punch(SUMMER + 600 * x + y, way, "") for x, (way, y) in sorted(punched.items())]
    lines = (
        as_attlog("0042", datetime.fromtimestamp(x.at, ZoneInfo(ZONE)), x, False) for x in punches
    )
    with fresh() as home:
        (path := home.folder / "attlog.dat").write_text("".join(lines).replace("\t", separator))
        punches_import.take(home, ACT, path, punches_import.Options(None, None, None, False, False))
        kept = home.timebook.ledger(home.people.with_id("0042").uuid, SUMMER, 2 * SUMMER).punches
    assert [(x.at, x.direction) for x in kept] == [(x.at, x.direction) for x in punches]


DAY_FORMS = ("%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%Y", "%A, %B %d, %Y")
TIME_FORMS = (" %H:%M:%S", "T%H:%M:%S%z", " %I:%M:%S %p", ", %H.%M.%S")
MOMENTS = st.integers(*(int(datetime(x, 6, 1, tzinfo=UTC).timestamp()) for x in (2000, 2099)))
ZONES = st.sampled_from((ZONE, "Australia/Lord_Howe", "Pacific/Apia", "UTC")).map(ZoneInfo)


@fuzz(2000, MOMENTS, ZONES, st.sampled_from(DAY_FORMS), st.sampled_from(TIME_FORMS), st.data())
def test_a_moment_comes_back_and_a_spoilt_one_is_read_or_refused(at, zone, day, time, data):
    local = datetime.fromtimestamp(at, zone)
    assert read_date(local.strftime(day), Order.DAY_FIRST) == local.date()
    text = local.strftime(day + time)
    assert at in readings_of(text, zone, Order.DAY_FIRST)
    with refusals():
        readings = readings_of(data.draw(mutated(text.encode())).decode(errors="replace"), zone)
        assert 1999 <= datetime.fromtimestamp(readings[0], UTC).year <= 2100
