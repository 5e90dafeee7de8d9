"""People, schedules, events, health and backups, with no terminal running."""

import random
from dataclasses import replace
from datetime import date

import pytest
from prometheus_client.parser import text_string_to_metric_families

from appliance.access.records import Outcome
from appliance.access.stamp import ClockSource
from appliance.hardware.clock import SystemClock
from appliance.links.door import DoorNews, door_news
from appliance.matching.template import Template
from appliance.store.health import Result
from appliance.store.home import open_home
from tests.acts import ACT, enrol
from tests.shell import Shell


def pages(client, path, key, cursor="after", **params):
    answer = client(f"GET {path}", params=params)
    yield from answer[key]
    while answer["next"]:
        yield from (answer := client(f"GET {path}", params=params | {cursor: answer["next"]}))[key]


def test_people_come_in_order_once_each_and_are_counted(site):
    ids = random.Random(1).sample(range(100, 2000), 120)
    site.load("id,name\n" + "".join(f"{each},Someone\n" for each in ids))
    site("people", "remove", min(ids))
    client = site.signed_in("viewer")
    assert [int(x["id"]) for x in pages(client, "people", "people")] == [7, 42, *sorted(ids)[1:]]
    assert "handgate_people 121.0" in client("GET /metrics")


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("42", ["0042"]), ("byr", ["0042"]), ("byrox", []),
        ("JACKSON, m", ["7"]), ("pena", ["8"]),
        ("soren", ["8"]), ("ada jackson", []), ("王", ["9"]), ("%", []), ("old", []), ("\0", []),
    ],
)  # fmt: skip
def test_a_search_finds_an_id_or_the_starts_of_a_name(site, search, found):
    site.load("id,name\n8,Old Name\n9,王小明\n")
    site.load("id,name\n8,Søren Peña\n")
    answer = site.signed_in("viewer")("GET people", params={"search": search})
    assert [each["id"] for each in answer["people"]] == found


def test_someone_who_was_removed_can_be_forgotten(site):
    client = site.signed_in()
    uuid = client("GET people/0042")["uuid"]
    client("POST people/0042/removal")
    assert "Erase their ID and name" in client(f"GET /timesheets/{uuid}")
    client(f"POST people/{uuid}/removal", {"forget": True})
    with open_home(site.home):  # or the log could go as it is read, when the request's store closes
        stored = b"".join(x.read_bytes() for x in site.home.glob("handgate.db*"))
    assert b"byro" not in stored.lower()


def test_a_change_touches_only_what_it_names_and_null_clears(site):
    client = site.signed_in("enroller")
    given = {
        "id": "5",
        "name": "Grace",
        "card": "137:52078",
        "pin": "2468",
        "valid_until": "2030-01-01",
    }
    assert client("POST people", given)["person"]["entry"] == "hand+pin"
    assert client("PATCH people/5", {"pin": " "})["person"]["entry"] == "hand+pin"
    person = client("PATCH people/5", {"valid_until": None, "enabled": False})["person"]
    assert [person[x] for x in ("name", "card", "valid_until", "enabled")] == [
        "Grace",
        "137:52078",
        None,
        False,
    ]
    person = client("PATCH people/5", {"name": None, "pin": None, "card": None})["person"]
    assert [person[x] for x in ("name", "card", "has_pin", "entry")] == ["", None, False, "hand"]
    assert client.refusal("POST people", {"id": "005"}) == (400, "ID 005 would be taken for 5.")
    assert site.events("added")[-1]["by"] == "console user enroller"


def test_a_viewer_sees_no_card_number_no_look_alike_and_no_sick_leave(site, millimetres):
    site("people", "set", "7", "--card", "137:52078")
    site(
        "leave",
        "add",
        "2025-03-03",
        "--id",
        "7",
        "--kind",
        "sick",
        "--hours",
        "8",
        "--reason",
        "flu",
    )
    with open_home(site.home) as home:
        ada, mary = home.people.with_id("0042"), home.people.with_id("7")
        home.people.enrol(mary, Template.of([millimetres(1)]), ACT, resembles=ada.uuid)
    for role, is_shown in (("viewer", False), ("administrator", True)):
        client = site.signed_in(role)
        text = str([client(f"GET {x}") for x in ("people", "events", "/people/7", "/events", "/")])
        assert [x in text for x in ("52078", "resembles", "sick", "flu")] == [is_shown] * 4


def test_an_enroller_cannot_gain_or_give_authority(site):
    site("people", "set", "7", "--level", "supervisor")
    site("people", "add", "8", "--entry", "card+pin", "--card", "1:1", "--pin", input="1111\n")
    client, before = site.signed_in("enroller"), site("people", "list").stdout
    for route, body in (
        ("PATCH people/0042", {"level": "administrator"}),
        ("PATCH people/0042", {"threshold": 110}),
        ("PATCH people/0042", {"entry": "card+pin", "card": "1:2", "pin": "2468"}),
        ("POST people", {"id": "5", "level": "enroller"}),
        ("POST people/0042/removal", {"forget": True}),
        ("PATCH people/8", {"card": "9:9"}),
        ("PATCH people/8", {"pin": "9999"}),
        ("PATCH people/7", {"pin": "2468"}),
        ("PATCH people/7", {"level": "user"}),
        ("POST people/7/removal", {}),
        ("POST people/7/withdrawal", {}),
        ("DELETE people/7/lockout", None),
        ("POST enrolment", {"person": "7"}),
    ):
        assert client.refusal(route, body)[0] == 403, (route, body)
    assert client.refusal("PATCH people/0042", {"payroll_id": "1"})[0] == 422
    assert site("people", "list").stdout == before


def test_an_upload_is_imported_whole_or_not_at_all_and_errors_name_no_flag_or_path(site):
    client, route = site.signed_in(), "POST imports/people?name=Staff.CSV"
    text = "Staff list\nID;Name;Level\n5;Grace;\n6;Alan;enroller\n".encode("utf-8-sig")
    assert client.refusal(route, content=text)[1] == (
        "Nothing was imported from Staff.CSV:\n"
        "  row 4: to give them the level enroller, choose “set levels”"
    )
    assert (
        "Nothing was written" in client(f"{route}&set_levels=1&dry_run=1", content=text)["message"]
    )
    assert len(site.people()) == 2
    assert client(f"{route}&set_levels=true", content=text)["message"].startswith("2 added")


def test_schedules_and_holidays(site):
    client = site.signed_in()
    client("POST schedules", {"name": "Early/late", "hours": "weekdays 6am-2pm", "rings": True})
    assert client("GET schedules") == [
        {"name": "Early/late", "hours": "Mon-Fri 06:00-14:00", "unlocks": False, "rings": True}
    ]
    assert client.refusal("POST schedules", {"name": "EARLY/late", "hours": "never"})[0] == 409
    assert "Sun" in client("PUT schedules/Early%2Flate", {"hours": "sun 1am-2am"})["message"]
    assert "24-hour clock" in client.refusal("POST schedules", {"name": "x", "hours": "Mon 9-5"})[1]
    client("PATCH people/7", {"schedule": "early/late"})
    assert "give them another" in client.refusal("DELETE schedules/Early%2Flate")[1]
    client("PATCH people/7", {"schedule": None})
    client("DELETE schedules/Early%2Flate")
    for day in ("2025-12-25", "2025-12-26"):
        client("POST holidays", {"day": day})
    client("DELETE holidays/2025-12-26")
    assert (client("GET schedules"), client("GET holidays")) == (
        [],
        [{"day": "2025-12-25", "name": ""}],
    )


def test_events_page_both_ways_as_the_command_lists_them(site):
    chance, kinds = random.Random(2), (Outcome.FORCED, Outcome.TAMPER, Outcome.EXIT_REQUEST)
    with open_home(site.home) as home:
        home.journal.extend([ACT.record(chance.choice(kinds)) for _ in range(200)], ACT.stamp)
    client, wanted = site.signed_in("viewer"), {"outcome": ["forced", "tamper"], "limit": 17}
    listed = [
        x["sequence"] for x in site.lines("events", "--outcome", "forced", "--outcome", "tamper")
    ]
    assert [x["sequence"] for x in pages(client, "events", "events", "before", **wanted)] == listed[
        ::-1
    ]
    assert [x["sequence"] for x in pages(client, "events", "events", after=0, **wanted)] == listed
    assert [x["outcome"] for x in client("GET events?person=7")["events"]] == ["added"]
    assert client("GET events?day=2025-03-12")["events"][0]["outcome"] == "signed in"
    assert client("GET events?day=2025-03-11")["events"] == []
    assert "tamper" in client("GET /events?kind=Alarms&person=&day=")


def test_health_has_each_days_rates_and_whoever_should_enrol_again(site, millimetres):
    template = Template.of([millimetres(1)])
    with open_home(site.home) as home:
        for result, times in zip(Result, (90, 10, 76, 4), strict=True):
            home.health.count(date(2025, 3, 11), result, times)
        for typed_id, shares in (
            ("0042", [0.3, 1.2, 0.3, 1.2, 1.2]),
            ("7", [0.9] * 5),
            ("8", [2, 2, *[0.3] * 5]),
        ):
            uuid = enrol(home, typed_id, template).uuid
            for share in shares:
                home.health.note_margin(uuid, share)
    client = site.signed_in("viewer")
    days = client("GET health?days=2")["days"]
    assert [(x["retry_rate"], x["reject_rate"]) for x in days.values()] == [
        (0.1, 0.05),
        (None, None),
    ]
    assert {x["id"]: x["why"] for x in client("GET health/re-enrol")["people"]} == {
        "0042": "3 of their last 5 tries did not match",
        "7": "they match narrowly, at 90% of the threshold",
    }
    with open_home(site.home) as home:
        enrol(home, "0042", template)
    site("people", "withdraw", "7")
    assert client("GET health/re-enrol")["people"] == []
    families = text_string_to_metric_families(client("GET /metrics"))
    samples = {(x.name, *x.labels.values()): x.value for each in families for x in each.samples}
    assert samples["handgate_comparisons_total", "rejected"] == 4
    assert (samples["handgate_up",], samples["handgate_people_enrolled",]) == (0, 2)


def test_a_backup_opens_only_with_a_passphrase_that_took_a_code_and_brings_back_no_token(
    site, tmp_path
):
    client, given = site.signed_in(), {"passphrase": "a long enough phrase", "code": "1"}
    site.with_token("read")
    assert client.refusal("POST backups") == (409, "Choose a passphrase for backups first.")
    assert client.refusal("PUT backups/passphrase", given)[0] == 400
    client("PUT backups/passphrase", given := given | {"code": site.code()})
    assert (
        client.refusal("PUT backups/passphrase", given | {"passphrase": "that of a thief"})[0]
        == 400
    )
    (tmp_path / "backup").write_bytes(client.call("POST backups").content)
    (tmp_path / "phrase").write_text(given["passphrase"])
    (spare := Shell(tmp_path / "spare"))(
        "restore", tmp_path / "backup", "--passphrase-file", tmp_path / "phrase"
    )
    assert spare.people() == site.people()
    with open_home(spare.home) as home:
        assert (len([*home.accounts]), home.accounts.tokens()) == (4, [])
    assert [*site.home.glob(".draft-*")] == []


def test_health_does_not_blame_the_network_for_a_clock_that_has_jumped(site, monkeypatch):
    client = site.signed_in()
    monkeypatch.setattr(SystemClock, "has_jumped", lambda _: True)
    monkeypatch.setattr(site.console, "now", lambda: replace(ACT.stamp, source=ClockSource.NONE))
    checks = str(client("GET health")["checks"])
    assert ("confirm-clock" in checks, "connect the network" in checks) == (True, False)


def test_links_are_told_of_a_lockdown_although_no_terminal_runs(site):
    site("door", "lockdown")
    with open_home(site.home) as home:
        assert door_news(home) == DoorNews(running=False, suspended="lockdown")
