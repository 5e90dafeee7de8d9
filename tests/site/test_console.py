"""One terminal's console shows the whole site."""

import pytest

from tests.site.servers import PASSWORD
from tests.web.site import a_site


@pytest.fixture
def console(site, doors, tmp_path, monkeypatch):
    """That of a third door, which is running."""
    with a_site(tmp_path / "office-door", monkeypatch) as office:
        for typed_id in ("0042", "7"):
            office("people", "remove", typed_id)
        office("site", "join", site.address, "--name", "office", "--key-file", site.key)
        yield office.serve()


def test_it_shows_each_doors_state_events_and_hours(site, doors, console):
    front, back = doors
    front.punch("03-03 08:00 in").sync()
    back.punch("03-03 16:00 out").sync()
    site.sql("UPDATE handgate.terminals SET seen = now() - '1 hour'::interval WHERE name = 'back'")
    console.run_terminal()("door", "lockdown")
    console("site", "sync")
    client = console.signed_in()
    states = {x["name"]: x["state"] for x in client("GET site")["doors"]}
    assert (states["back"], states["front"]["running"]) == (None, False)
    assert (states["office"]["running"], states["office"]["suspended"]) == (True, "lockdown")
    page = client("GET /site")
    assert ("out of touch" in page, "no entry: lockdown" in page, PASSWORD in page) == (1, 1, 0)
    events = client("GET events", params={"door": "back", "person": "0042"})["events"]
    assert [(x["door"], x["details"]["direction"]) for x in events] == [("back", "out")]
    assert "8.00" in client("GET /timesheets/0042", params={"period": "2025-03-03"})


def test_it_names_the_doors_and_the_cause_when_the_database_is_away(site, console):
    site.postgres.sql("postgres", f"ALTER DATABASE {site.database} ALLOW_CONNECTIONS false")
    shown = console.signed_in("viewer")("GET site")
    assert [x["name"] for x in shown["doors"]] == ["back", "front", "office"]
    assert "not currently accepting connections" in shown["fault"]


def test_it_warns_of_a_silent_door_and_of_links_that_are_not_running(site, console):
    site.sql("UPDATE handgate.terminals SET complete = '2025-03-05 17:00Z' WHERE name = 'back'")
    console("site", "sync")
    client = console.signed_in("viewer")
    checks = {
        x["result"]: x["detail"] for x in client("GET health")["checks"] if x["name"] == "Links"
    }
    assert "is not running" in checks["failed"]
    assert checks["warning"] == "the door back has been out of touch since 2025-03-05 12:00"
    assert 'handgate_link_up{link="site"} 0.0' in client("GET /metrics")


def test_only_authority_gives_a_restricted_group(console):
    administrator, enroller = console.signed_in(), console.signed_in("enroller")
    administrator("POST door-groups", {"name": "IT", "doors": ["back"], "restricted": True})
    administrator("POST door-groups", {"name": "Visitors", "doors": ["front"]})
    administrator("PUT door-groups/it", {"doors": ["back", "office"]})
    assert [x["restricted"] for x in enroller("GET door-groups")] == [True, False]
    assert enroller.refusal("PATCH people/7", {"door_groups": ["Visitors,it"]})[0] == 403
    for groups, kept in ((["visitors"], ["Visitors"]), ([], [])):
        assert enroller("PATCH people/7", {"door_groups": groups})["person"]["door_groups"] == kept
    assert administrator.refusal("POST door-groups", {"name": "X", "doors": ["bak"]})[0] == 400
