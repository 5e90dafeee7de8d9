"""Credentials, TLS, and a database that fails or is meddled with."""

import time

import psycopg
import pytest

from appliance.access.person import Level
from appliance.errors import HandgateError
from appliance.links.settings import Remote
from appliance.links.site import connection
from appliance.links.site.joining import site_settings
from appliance.matching.template import Template
from appliance.web.certificates import self_signed
from tests.acts import ACT, enrol
from tests.attendance.office import working
from tests.pi.bench import until
from tests.site.servers import PASSWORD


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
        until(lambda: "revoked" in (back.link("site")["fault"] or ""), 5)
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
    new("people", "renumber", "42", "43")
    site.door("third", new)
    assert [*doors[0].sync().people()] == ["7", "8", "0042", "43"]
    with pytest.raises(HandgateError, match="holds a site already"):
        new("site", "init", site.address, "--key-file", tmp_path / "second.key")
    assert not (tmp_path / "second.key").exists()


def test_a_new_terminals_button_cannot_make_a_second_administrator(site, doors, millimetres):
    with doors[0].opened() as home:
        enrol(home, "1", Template.of([millimetres(1)]), level=Level.ADMINISTRATOR)
    with site.door("early").opened() as home:
        assert home.invitation.stands(ACT.stamp)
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
        doors[0].wire.is_silent, began = True, time.monotonic()
        with connection.answering(session, 0.2):
            session.execute("SELECT 1")
    assert time.monotonic() - began < connection.ANSWER_SECONDS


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
    gone, copy = site.door("gone"), site.postgres.new_database(like=site.database)
    gone.punch("03-03 08:00 in")("people", "add", "50", "--name", "Added")
    front("people", "remove", "7")
    front("people", "disable", "0042")
    site.settle()
    site.doors.remove(gone)
    site.postgres.sql("postgres", f"DROP DATABASE {site.database} WITH (FORCE)")
    site.postgres.sql("postgres", f"ALTER DATABASE {copy} RENAME TO {site.database}")
    new = site.door("new")
    assert new.person("7")
    new.punch("03-03 16:00 out").punch(working([4, 5, 6], "08:00", "16:00")).sync()
    site.settle()
    for door in site.doors:
        assert door.people("enabled") == {"0042": False, "50": True}
        assert (len(door.hours), door.exceptions, door.keys) == (4, {}, site.keys)
