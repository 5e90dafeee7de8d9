"""Credentials, TLS, and a database that fails or is meddled with."""

import psycopg
import pytest

from appliance.errors import HandgateError
from appliance.links.settings import Remote
from appliance.links.site import connection
from appliance.links.site.joining import site_settings
from appliance.matching.template import Template
from appliance.web.certificates import self_signed
from tests.acts import ACT, enrol
from tests.attendance.office import working
from tests.pi.bench import until
from tests.site.doors import Site
from tests.site.servers import OWNER, PASSWORD, running_postgres


def settings_of(door):
    with door.opened() as home:
        return site_settings(home)


def test_a_terminal_keeps_no_password_but_its_own_and_can_touch_no_table(site, doors):
    own, other = map(settings_of, doors)
    assert own.secret != other.secret
    assert PASSWORD not in own.model_dump_json()
    assert own.secret.encode() not in (doors[0].home / "handgate.db").read_bytes()
    with psycopg.connect(own.address, password=own.secret, autocommit=True) as session:
        for query in (
            "SELECT * FROM handgate.records",
            "DELETE FROM handgate.events",
            "UPDATE handgate.terminals SET revoked = NULL",
            "SELECT handgate.new_mark()",
        ):
            with pytest.raises(
                (psycopg.errors.InsufficientPrivilege, psycopg.errors.UndefinedTable)
            ):
                session.execute(query)


def test_a_revoked_terminal_is_shut_out_at_once_and_loses_nothing_if_it_joins_again(site, doors):
    front, back = doors
    with back.linked():
        until(lambda: back.link("site")["fault"] is None)
        front("site", "revoke", site.address, "--name", "back")
        until(lambda: "revoked" in (back.link("site")["fault"] or ""))
    back.punch(working([3], "08:00", "16:00"))
    with pytest.raises(HandgateError, match="revoked"):
        back.sync()
    assert [(x["door"], x["revoked"]) for x in front.lines("site", "status")] == [
        ("back", True),
        ("front", False),
    ]
    site.door("back", back)
    assert front.sync().hours == {"03-03": "8.00"}


def test_a_join_that_cannot_be_right_changes_nothing(site, doors, tmp_path):
    def join(door, name="third", key=site.key, address=site.address):
        with pytest.raises(HandgateError) as refusal:
            door("site", "join", address, "--name", name, "--key-file", key)
        assert door.lines("links", "list") == []
        return str(refusal.value)

    (tmp_path / "other.key").write_text("ab" * 32)
    new = site.unjoined("third")
    assert "has a door named front" in join(new, "Front")
    assert "not this site's" in join(new, key=tmp_path / "other.key")
    assert "holds no site" in join(new, address=site.postgres.address(site.postgres.new_database()))
    assert "authentication failed" in join(new, address=site.address.replace(PASSWORD, "x"))
    assert "wants a password" in join(new, address=site.address.replace(f":{PASSWORD}", ""))
    assert PASSWORD not in join(new, address=site.address.replace("://", ":/ "))
    new.load("id,name\n42,Another Ada\n8,Newcomer\n")
    assert "ID 42: someone in the site has that ID" in join(new)
    assert len(doors[0].lines("site", "status")) == 2
    new("people", "renumber", "42", "43")
    new.configure(weekly_overtime_hours=37.5)
    assert "weekly_overtime_hours in config.toml is 37.5, and the site's 40.0" in join(new)
    doors[0].configure(weekly_overtime_hours=37.5).sync()
    site.door("third", new)
    assert [*doors[0].sync().people()] == ["7", "8", "0042", "43"]
    with pytest.raises(HandgateError, match="holds a site already"):
        new("site", "init", site.address, "--key-file", tmp_path / "second.key")
    assert not (tmp_path / "second.key").exists()


def test_a_new_terminals_button_cannot_make_a_second_administrator(site, doors, millimetres):
    with doors[0].opened() as home:
        enrol(home, "1", Template.of([millimetres(1)]))
    site.settle()
    with site.door("early").opened() as home:
        assert home.invitation.stands(ACT.stamp)
    doors[0]("people", "set", "1", "--level", "administrator")
    site.settle()
    for door in (site.doors[-1], site.door("late")):
        with door.opened() as home:
            assert not home.invitation.stands(ACT.stamp)


def test_leaving_waits_for_what_is_unsent_and_keeps_the_people(site, doors):
    front, back = doors
    back.punch("03-03 08:00 in")
    with pytest.raises(HandgateError, match="that the site lacks"):
        back("site", "leave")
    back.sync()("site", "leave")
    assert (back.people(), back.lines("links", "list")) == (front.people(), [])


def test_tls_is_verified(site, tmp_path):
    def join(name, authority):
        given = ("--name", name, "--key-file", site.key, "--ca", authority)
        (door := site.unjoined(name))("site", "join", site.address, *given)
        return door

    with connection.connected(settings_of(join("front", site.postgres.certificate))) as session:
        assert session.pgconn.ssl_in_use
    (tmp_path / "other.pem").write_bytes(self_signed([]))
    with pytest.raises(HandgateError, match="certificate verify failed"):
        join("back", tmp_path / "other.pem")


@pytest.mark.parametrize("hosts", ["db.example.invalid", "localhost,db.example.invalid"])
def test_beyond_this_machine_tls_is_not_a_choice(hosts, monkeypatch):
    asked = {}

    def connect(**options):
        asked.update(options)
        raise psycopg.OperationalError

    monkeypatch.setattr(psycopg, "connect", connect)
    for query, cause in (("?sslmode=require", "verify-full"), ("?hostaddr=x", "set"), ("", "data")):
        remote = Remote(address=f"postgresql://a@{hosts}/site{query}", secret="")
        with pytest.raises(HandgateError, match=cause), connection.connected(remote):
            pass
        assert asked.get("sslmode") == (None if query else "verify-full")


def test_a_server_that_falls_silent_is_given_up(doors):
    with pytest.raises(HandgateError), connection.connected(settings_of(doors[0])) as session:  # noqa: PT012
        doors[0].wire.is_silent = True
        with connection.answering(session, 0.2):
            session.execute("SELECT 1")


def test_what_was_changed_in_the_database_is_not_taken(site, doors):
    front, back = doors
    front("people", "set", "7", "--name", "Changed")
    front.punch("03-03 08:00 in").punch(working([4], "08:00", "16:00")).sync()
    punch = front.events("--outcome", "punch imported")[0]["key"]
    site.sql("UPDATE handgate.events SET sealed = sealed || 'x' WHERE key = %s", punch)
    swap = (
        "UPDATE handgate.records SET sealed = (SELECT sealed FROM handgate.records WHERE key = %s)"
    )
    site.sql(f"{swap} WHERE key = %s", *(f"people/{front.person(x).uuid}" for x in ("0042", "7")))
    back.sync()
    assert (back.person("7").name, back.hours) == ("Mary Jackson", {"03-04": "8.00"})
    assert len(back.events("--outcome", "fault")) == 2


def test_terminals_fill_a_database_that_was_restored_from_an_old_copy(site, doors):
    front, _ = doors
    gone = site.door("gone")
    site.keep_a_copy()
    gone.punch("03-03 08:00 in")("people", "add", "50", "--name", "Added")
    front("people", "remove", "7")
    front("people", "disable", "0042")
    site.settle()
    site.doors.remove(gone)
    site.go_back_to_the_copy()
    new = site.door("new")
    assert new.person("7")
    new.punch("03-03 16:00 out").punch(working([4, 5, 6], "08:00", "16:00")).sync()
    site.settle()
    for door in site.doors:
        assert door.people("enabled") == {"0042": False, "50": True}
        assert (len(door.hours), door.exceptions, door.keys) == (4, {}, site.keys)


@pytest.mark.usefixtures("postgres")
def test_terminals_follow_a_standby_that_was_behind_when_it_was_promoted(tmp_path):
    with (
        running_postgres(fsync="off") as primary,
        running_postgres(primary=primary, fsync="off") as standby,
    ):
        site = Site(tmp_path, primary)
        hosts = f"localhost:{standby.port},localhost:{primary.port}"
        address = f"postgresql://{OWNER}:{PASSWORD}@{hosts}/{site.database}"
        front, back = site.doors = [site.unjoined(name) for name in ("front", "back")]
        for door in site.doors:
            door("site", "join", address, "--name", door.folder.name, "--key-file", site.key)
        front.load("id,name\n0042,Ada Byron\n7,Mary Jackson\n")
        site.settle()
        [(written,)] = primary.sql("postgres", "SELECT pg_current_wal_flush_lsn()")
        until(
            lambda: standby.sql("postgres", "SELECT pg_last_wal_replay_lsn() >= %s", written)[0][0]
        )
        standby.stop()
        front.punch("03-03 08:00 in")("people", "remove", "7")
        front.sync()
        primary.stop()
        standby.start()
        standby.promote()
        site.postgres = standby
        back.punch("03-03 16:00 out")
        site.settle()
        for door in site.doors:
            assert (door.hours, door.person("7"), door.keys) == ({"03-03": "8.00"}, None, site.keys)


def test_what_a_restored_database_had_lost_and_what_it_has_heard_since_are_both_weighed(
    site, doors
):
    front, back = doors
    site.keep_a_copy()
    for word, day in (("disable", "2042-01-01"), ("enable", "2043-01-01")):
        front("people", word, "7")
        front("people", "set", "7", "--valid-until", day, "--name", word)
        front.sync()
    front("people", "disable", "0042")
    front.sync()
    site.go_back_to_the_copy()
    back("people", "disable", "7")
    back("people", "set", "7", "--valid-until", "2025-01-01")
    back("people", "set", "0042", "--card", "1:2")
    back.sync()
    site.settle()
    for door in doors:
        assert door.people("enabled") == {"7": False, "0042": False}
        assert (door.people("valid_until")["7"], door.people()["7"]) == ("2025-01-01", "enable")
        assert door.person("0042").card == "1:2"


def test_a_lost_database_is_made_again_whichever_door_joins_first(
    site, doors, tmp_path, millimetres
):
    front, back = doors
    front("schedules", "set", "Days", "daily 08:00-16:00")
    site.settle()
    front("schedules", "set", "Days", "daily 09:00-17:00")
    front("people", "set", "7", "--card", "1:2")
    with front.punch("03-03 08:00 in").opened() as home:
        enrol(home, "7", Template.of([millimetres(1)]))
    front.sync()
    back.punch("03-03 16:00 out")
    with (new := Site(tmp_path / "new", site.postgres)).stack:
        for name, door in (("back", back), ("front", front)):
            door("site", "leave", "--anyway")
            new.door(name, door)
        new.settle()
    for door in doors:
        assert (door.person("7").card, door.people("enrolled")["7"]) == ("1:2", True)
        assert (door.hours, door.keys) == ({"03-03": "8.00"}, new.keys)
        assert "09:00" in door("schedules", "list").stdout


def test_a_backup_from_before_it_joined_cannot_take_a_door_out_of_its_site(site):
    (door := site.unjoined("front")).back_up()
    with pytest.raises(HandgateError, match="site leave"):
        site.door("front", door).restore()
    assert door.sync().link("site")


def test_a_restricted_door_cannot_slip_its_group_by_another_name(site, doors):
    front, back = doors
    front("door-groups", "set", "IT", "back", "--restricted")
    site.settle()
    back("site", "leave")
    with pytest.raises(HandgateError, match="add rear to IT first"):
        site.door("rear", back)
