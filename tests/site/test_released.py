"""The site's database as any release left it, and as a later one will."""

import psycopg
import pytest

from appliance.errors import HandgateError
from appliance.links import service
from tests.formats.releases import (
    LATER,
    SHARED,
    SITE_DUMP,
    SITE_KEY,
    assert_like,
    commands_at,
    each_release,
    shown,
)
from tests.pi.bench import until

# How a later release shuts out those that are connected: each exchange starts with this call.
UPGRADE = """
UPDATE handgate.site SET version = version + 1;
ALTER TABLE handgate.events ADD more text;
ALTER FUNCTION handgate.head RENAME TO later_head;
"""


def as_owner(site, statements):
    with psycopg.connect(site.address) as connection:
        connection.execute(statements)


@pytest.fixture
def old_site(release, site):
    as_owner(site, "DROP SCHEMA handgate CASCADE")
    as_owner(site, (release.folder / SITE_DUMP).read_text())
    site.key = release.folder / SITE_KEY
    with commands_at(LATER):
        yield site


def by_key(events):
    """Sequence numbers are each door's own."""
    local = {"sequence", "punch", "through"}
    return {x["key"]: {name: x[name] for name in x.keys() - local} for x in events}


@each_release
def test_a_new_door_gets_its_people_templates_and_punches(release, old_site):
    new = old_site.door("new")
    release.assert_holds(new, "people", "timesheet", "door-groups", "periods")
    release.assert_has_the_templates(new, as_enrolled=True)
    *sent, _holiday, _backed_up = release.expected["shown"]["events"]
    assert_like(by_key(sent), by_key(new.events()))
    assert [each["date"] for each in shown(new, "holidays")] == ["2025-12-25"]
    new("door-groups", "set", "Workshop", "front", "new")
    (new.home / "rig.toml").write_bytes((release.folder / "home/rig.toml").read_bytes())
    release.assert_opens_for_its_people(new.home)


@each_release
def test_its_own_door_goes_on_from_where_it_was(release, old_site, tmp_path):
    front = release.copy_home(tmp_path / "front")
    front("site", "revoke", old_site.address, "--name", "front")  # a dump carries no roles
    old_site.door("front", front)
    release.assert_holds(front, *SHARED, "punches")
    release.assert_holds(old_site.door("new"), "holidays")  # with the one that had not been sent
    front("site", "sync")
    assert sorted(each["key"] for each in front.lines("events")) == old_site.keys


def test_the_owner_can_upgrade_a_site_and_older_doors_then_leave_it_alone(site, doors, monkeypatch):
    monkeypatch.setattr(service, "FIRST_WAIT_SECONDS", 0.02)
    front, _ = doors
    with front.linked():
        front.punch("03-03 08:00 in")
        until(lambda: not front.link("site")["waiting"], 20)
        as_owner(site, UPGRADE)
        until(lambda: "upgrade" in (front.link("site")["fault"] or ""), 20)
    before = site.keys, site.sql("SELECT * FROM handgate.terminals ORDER BY role")
    front.punch("03-03 16:00 out")
    for refused in (front.sync, lambda: site.door("new")):
        with pytest.raises(HandgateError, match="upgrade"):
            refused()
    assert (site.keys, site.sql("SELECT * FROM handgate.terminals ORDER BY role")) == before
    assert (front.link("site")["waiting"], front.hours) == (1, {"03-03": "8.00"})
