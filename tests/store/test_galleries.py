from contextlib import closing

import pytest

from appliance.errors import HandgateError
from appliance.files.models import read_matcher
from appliance.geometry.rig import Rig
from appliance.hardware.clock import SystemClock
from appliance.matching.template import Template
from appliance.speed.site import made_up_visits, make_site
from appliance.store.database import MIGRATIONS, Database
from appliance.store.galleries import SLICE
from appliance.store.home import DATABASE, open_home

STAMP = SystemClock().stamp()
PEOPLE = 2 * SLICE + 5


@pytest.fixture
def home(tmp_path):
    make_site(tmp_path, Rig(mm_per_pixel=0.25), PEOPLE)
    with open_home(tmp_path) as home:
        yield home


def hand(person):
    return next(made_up_visits(person + 1, 1, first=person))[0]


def nearest_id(home, person):
    return home.people.ids()[home.galleries.catch_up().nearest(hand(person))[0].person]


def test_there_is_no_gallery_until_everyone_is_in_it(home):
    assert [home.galleries.catch_up() is None for _ in range(4)] == [True, True, False, False]
    assert [nearest_id(home, person) for person in (0, PEOPLE - 1)] == ["0", str(PEOPLE - 1)]


@pytest.mark.parametrize("slices_read", [1, 3])
def test_it_follows_what_another_process_writes(home, slices_read):
    for _ in range(slices_read):
        home.galleries.catch_up()
    with open_home(home.folder) as other:
        other.people.enrol("7", Template.of([hand(1000)]), STAMP)
        other.people.adapt(other.people.uuid_of(str(PEOPLE - 1)), Template.of([hand(1001)]))
        other.people.enrol("5555", Template.of([hand(1002)]), STAMP)
    gallery = home.galleries.whole()
    assert [nearest_id(home, each) for each in (1000, 1001, 1002)] == ["7", str(PEOPLE - 1), "5555"]
    assert gallery.identify(hand(7)).person is None
    assert gallery.identify(hand(7)).threshold == gallery.matcher.threshold_among(PEOPLE + 1)


def test_it_is_read_again_under_new_weights(home):
    before = home.galleries.whole()
    with open_home(home.folder) as other:
        other.matchers.replace(read_matcher(), STAMP)
    assert home.galleries.catch_up() is None
    assert home.galleries.whole().matcher is home.matchers.in_force() is not before.matcher


def test_templates_survive_the_migration_to_revisions(tmp_path):
    (tmp_path / DATABASE).touch()
    with closing(Database(tmp_path / DATABASE, MIGRATIONS[:2])) as old, old.transaction() as sql:
        sql.execute("INSERT INTO people VALUES ('someone', '1')")
        sql.execute("INSERT INTO templates VALUES ('someone', x'01', x'02')")
    with closing(Database(tmp_path / DATABASE)) as new:
        assert [*new.rows("SELECT * FROM templates")] == [(1, "someone", b"\1", b"\2")]


def test_a_batch_is_enrolled_whole_or_not_at_all(home):
    def templates():
        yield "9001", Template.of([hand(1000)])
        raise HandgateError("the second is bad")

    with pytest.raises(HandgateError):
        home.people.enrol_all(templates(), STAMP, {})
    assert home.people.uuid_of("9001") is None
