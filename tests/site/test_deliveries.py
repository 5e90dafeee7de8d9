"""Webhooks, and check-ins pushed to a stand-in for Frappe HR."""

import json
import ssl
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from appliance.access.records import Outcome, Record
from appliance.access.stamp import ClockSource, Stamp
from appliance.errors import HandgateError
from appliance.links import service
from appliance.links.site.joining import site_settings
from appliance.links.site.session import site_session
from appliance.links.status import NOT_RUNNING
from appliance.store.links import UNTRIED
from appliance.web.certificates import self_signed
from tests.attendance.office import WHY, working
from tests.pi.bench import until
from tests.site.receivers import API_KEY, FrappeStandIn, web_server


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    for name in ("POLL_SECONDS", "WATCH_SECONDS", "FIRST_WAIT_SECONDS"):
        monkeypatch.setattr(service, name, 0.02)


def delivered(door, name):
    """Runs the link until nothing is waiting."""

    def is_done():
        with door.opened() as home:
            link = home.links.named(name)
            return not (link.fault or home.links.due(name, 1) or door.link(name)["waiting"])

    with door.linked():
        until(is_done, 20)


def fault_of(door, name):
    with door.linked():
        until(lambda: door.link(name)["fault"] not in (UNTRIED, NOT_RUNNING), 20)
        return door.link(name)["fault"]


class Hook:
    def __init__(self, *statuses):
        self.requests, self.statuses = [], list(statuses)

    def __call__(self, request):
        self.requests.append((request.body, dict(request.headers)))
        status = self.statuses.pop(0) if self.statuses else 204
        return status and (status, None)

    @property
    def days(self):
        return [int(json.loads(body)["data"]["details"]["at"][8:10]) for body, _ in self.requests]


def test_a_webhook_passes_the_specifications_own_verifier(alone):
    with web_server(hook := Hook()) as address:
        secret = alone("links", "webhook", address, "--outcome", "punch-imported").stdout.strip()
        alone.punch("03-03 08:00 in")
        delivered(alone, "webhook")
    [(body, headers)], [event] = hook.requests, alone.events("--outcome", "punch imported")
    message = Webhook(secret).verify(body, headers)
    assert (message["type"], headers["webhook-id"]) == ("punch_imported", event["key"])
    assert (message["data"]["id"], message["data"]["name"]) == ("0042", "Ada Byron")
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body.replace(b"0042", b"0043"), headers)
    assert alone("links", "webhook", address).stdout.strip() == secret
    assert secret not in alone("links", "list").stdout + alone("events").stdout


@pytest.mark.parametrize(
    ("statuses", "tries", "parked"),
    [
        ([503, None, 429, 401, 404, 302], [3] * 7 + [4, 5], 0),
        ([204, 409], [3, 4, 5], 0),
        ([422, 400], [3, 4, 5], 2),
        ([500, 204, 500], [3, 4, 3, 5], 1),
        ([500, 500, 500], [3, 4, 5, 3, 4, 5], 0),
    ],
    ids=["outage", "duplicate", "refused", "one crashes it", "all crash it"],
)
def test_each_answer_is_tried_again_taken_or_parked(alone, statuses, tries, parked):
    with web_server(hook := Hook(*statuses)) as address:
        alone("links", "webhook", address, "--outcome", "punch imported")
        alone.punch("03-03 08:00 in, 03-04 08:00 in, 03-05 08:00 in")
        delivered(alone, "webhook")
        assert (hook.days, len(alone.lines("links", "parked"))) == (tries, parked)
        alone("links", "retry", "webhook")
        delivered(alone, "webhook")
    assert (len(hook.days), alone.lines("links", "parked")) == (len(tries) + parked, [])


def test_the_wait_doubles_up_to_its_limit():
    for failures, longest in ((1, 0.02), (4, 0.16), (10_000, 300)):
        assert longest / 2 <= service.wait_after(failures, 300) <= longest


def test_a_link_that_is_down_holds_up_no_other(alone):
    with web_server(lambda _: (503, None)) as down, web_server(hook := Hook()) as up:
        for name, address in (("down", down), ("up", up)):
            alone("links", "webhook", address, "--name", name, "--outcome", "punch imported")
        alone.punch("03-03 08:00 in")
        delivered(alone, "up")
        assert "503" in fault_of(alone, "down")
    assert (hook.days, alone.link("down")["waiting"]) == ([3], 1)


def test_a_webhooks_tls_is_verified(alone, tmp_path):
    (pem := tmp_path / "tls.pem").write_bytes(self_signed([]))
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem)
    with web_server(hook := Hook(), tls) as address:
        alone("links", "webhook", address)
        assert "certificate verify failed" in fault_of(alone, "webhook")
        assert hook.requests == []
        alone("links", "webhook", address, "--ca", pem)
        delivered(alone, "webhook")
    assert len(hook.requests) == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("webhook http://example.invalid/hook", "takes TLS"),
        ("mqtt mqtt://example.invalid", "takes TLS"),
        ("frappe http://localhost.example.invalid", "takes TLS"),
        ("mqtt mqtts://door:secret@example.invalid", "leave the password out"),
        ("webhook example.invalid/hook", "write the address"),
        ("webhook https://example.invalid:99999", "write the address"),
        ("frappe https://example.invalid/app/home", "nothing after its host"),
        ("webhook https://example.invalid --name site", "is not site"),
        ("mqtt mqtts://example.invalid --device a/#", "letters"),
    ],
)
def test_a_link_that_cannot_be_right_is_refused(alone, words, cause):
    with pytest.raises(HandgateError, match=cause):
        alone("links", *words.split())
    assert alone.lines("links", "list") == []


@pytest.fixture
def frappe(alone):
    with web_server(stand_in := FrappeStandIn("0042")) as address:
        stand_in.address = address
        alone("links", "frappe", address, input=API_KEY)
        yield stand_in


def test_frappe_gets_each_arrival_and_departure_once_in_local_time(alone, frappe):
    frappe.answers_to_lose = 2
    alone.punch(
        "03-03 08:00 in, 03-03 08:00:20 in, 03-03 10:00 transfer 20, 03-03 12:00 break,"
        " 03-03 12:30 transfer 30, 03-03 16:00 out"
    )
    delivered(alone, "frappe")
    assert [x[11:] for x in frappe.log] == ["08:00 IN", "12:00 OUT", "12:30 IN", "16:00 OUT"]
    assert ("0042", "2025-03-03 16:00:00.000000", "OUT") in frappe.checkins.values()
    assert alone.lines("links", "parked") == []


def test_an_unknown_employee_is_parked_and_sent_once_frappe_knows_them(alone, frappe):
    alone.punch("03-03 08:00 in", "7").punch("03-03 09:00 in")
    delivered(alone, "frappe")
    [parked] = alone.lines("links", "parked")
    assert (frappe.log, parked["event"]["id"]) == (["0042 03-03 09:00 IN"], "7")
    assert parked["cause"].startswith("No Employee found")
    frappe.employees.add("7")
    alone("links", "retry", "frappe", parked["sequence"])
    delivered(alone, "frappe")
    assert (len(frappe.log), alone.lines("links", "parked")) == (2, [])


def test_a_wrong_key_parks_nothing(alone, frappe):
    alone("links", "frappe", frappe.address, input="wrong:key")
    assert "401" in fault_of(alone, "frappe")
    assert "401" in fault_of(alone.punch("03-03 08:00 in"), "frappe")
    alone("links", "frappe", frappe.address, input=API_KEY)
    delivered(alone, "frappe")
    assert frappe.log == ["0042 03-03 08:00 IN"]


def test_corrections_follow_and_an_unverified_punch_waits_for_its_approval(alone, frappe):
    alone.punch(working([3], "08:00", "16:00"))
    with alone.opened() as home:
        doubtful = Record(
            Outcome.PUNCH, alone.person("0042").uuid, {"direction": "in", "doubt": "x"}
        )
        stamp = Stamp(datetime(2025, 3, 4, 13, tzinfo=UTC), ClockSource.NTP, "boot", 1.0)
        home.journal.append(doubtful, stamp)
    delivered(alone, "frappe")
    assert len(frappe.log) == 2
    alone("punches", "change", alone.number_of("03-03 16:00"), "--time", "17:00", *WHY)
    alone("punches", "change", alone.number_of("03-03 08:00"), "--job", "20", *WHY)
    alone("punches", "approve", alone.number_of("03-04 08:00"), *WHY)
    delivered(alone, "frappe")
    assert [x[5:] for x in frappe.log] == ["03-03 08:00 IN", "03-03 17:00 OUT", "03-04 08:00 IN"]


def test_a_void_that_frappe_cannot_be_told_of_is_parked(alone, frappe):
    frappe.answers_to_lose = 1  # and with it, the check-in's name
    delivered(alone.punch("03-03 08:00 in"), "frappe")
    alone("punches", "void", alone.number_of("03-03 08:00"), *WHY)
    delivered(alone, "frappe")
    [parked] = alone.lines("links", "parked")
    assert "delete their IN at 2025-03-03 08:00:00" in parked["cause"]
    alone("links", "dismiss", "frappe")
    assert alone.lines("links", "parked") == []


def test_one_door_sends_the_whole_sites_and_never_claims_more_than_a_silent_door_has_sent(
    site, doors
):
    front, back = doors
    with web_server(frappe := FrappeStandIn("001001")) as address:
        options = ("--payroll-ids", "--field", "employee_number", "--shift-type", "Day")
        front("links", "frappe", address, *options, input=API_KEY)
        with back.opened() as home:  # by a clock that is earlier than the link
            punch = Record(Outcome.PUNCH, back.person("0042").uuid, {"direction": "in"})
            stamp = Stamp(datetime(2025, 3, 3, 13, tzinfo=UTC), ClockSource.NTP, "boot", 1.0)
            home.journal.append(punch, stamp)
        back.sync()
        site.sql("UPDATE handgate.terminals SET complete = '2025-03-05 17:01Z' WHERE name = 'back'")
        with front.sync().linked():
            until(lambda: frappe.last_syncs, 20)
    assert frappe.log == ["001001 03-03 08:00 IN"]
    assert frappe.last_syncs == {"Day": "2025-03-05 12:00:00.000000"}


def test_a_punch_that_comes_late_changes_what_later_ones_mean(alone, frappe):
    alone.punch("03-03 08:00:30 in, 03-03 12:30 transfer 20, 03-03 16:00 out")
    delivered(alone, "frappe")
    delivered(alone.punch("03-03 08:00:00 in, 03-03 12:00 break"), "frappe")
    assert [x[11:] for x in frappe.log] == ["08:00 IN", "12:00 OUT", "12:30 IN", "16:00 OUT"]
    alone("punches", "void", alone.number_of("03-03 12:00"), *WHY)
    delivered(alone, "frappe")
    assert [x[1][11:19] for x in sorted(frappe.checkins.values())] == ["08:00:00", "16:00:00"]


def test_a_correction_to_a_punch_whose_answer_was_lost_is_not_passed_over(
    alone, frappe, monkeypatch
):
    frappe.answers_to_lose = 1
    monkeypatch.setattr(service, "FIRST_WAIT_SECONDS", 300)
    assert "no answer" in fault_of(alone.punch("03-03 08:00 in"), "frappe")
    alone("punches", "change", alone.number_of("03-03 08:00"), "--time", "09:00", *WHY)
    delivered(alone, "frappe")
    assert ["IN at 2025-03-03 08:00" in x["cause"] for x in alone.lines("links", "parked")] == [
        True
    ]


def test_no_punch_goes_ahead_of_its_person(site, doors, monkeypatch):
    monkeypatch.setattr("appliance.links.site.directory.BATCH", 1)
    doors[0].load("id,name\n50,First\n51,Second\n")
    doors[0].punch("03-03 08:00 in", "51")
    with doors[0].opened() as home, site_session(home, site_settings(home)) as session:
        session.turn()
    assert doors[1].sync().events("--outcome", "punch imported") == []


def test_a_check_ins_name_is_not_trusted_at_another_address(alone, frappe):
    delivered(alone.punch("03-03 08:00 in"), "frappe")
    with web_server(other := FrappeStandIn()) as address:
        other.checkins = dict.fromkeys(frappe.checkins, ("8", "2025-03-03 09:00:00", "IN"))
        alone("links", "frappe", address, input=API_KEY)
        alone("punches", "void", alone.number_of("03-03 08:00"), *WHY)
        delivered(alone, "frappe")
    assert (len(other.checkins), len(alone.lines("links", "parked"))) == (1, 1)
