"""The console with the real daemon and vision behind it, on rendered hands."""

import errno

import cv2
import numpy as np
import pytest

from appliance.daemon import attempts, calibrator
from appliance.daemon.control import Request
from appliance.geometry import scheme
from appliance.terminal.outputs import Output
from tests.pi.bench import until
from tests.web.site import a_site

SHEET = {"width_mm": 252, "height_mm": 180, "thickness_mm": 3}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Ada has been enrolled from the console, with hand 1."""
    with a_site(tmp_path_factory.mktemp("site"), None) as site:
        site.configure("door", unlock_seconds=0.2).serve().run_terminal()
        client = site.signed_in("enroller")
        client("POST enrolment", {"person": "0042"})
        site.code_of_others = site.signed_in()("GET live")["errand"]["code"]
        site.keys(client("GET live")["errand"]["code"] + "#1")
        site.progress = []
        for _ in range(5):
            site.await_display("Place your hand")
            site.progress.append(site.console.ask(Request(asks="view")).view.errand.placements)
            site.place(1)
        until(lambda: client("GET live")["errand"]["is_enrolled"])
        yield site


def test_an_enrolment_is_followed_step_by_step_and_journalled_under_its_enroller(site):
    assert (site.progress, site.code_of_others) == ([0, 1, 2, 3, 4], None)
    assert [(x["id"], x["by"]) for x in site.events("enrolled")] == [
        ("0042", "console user enroller")
    ]


def test_attempts_have_their_distance_and_a_picture_that_is_soon_gone_and_never_saved(
    site, monkeypatch
):
    client, files = site.signed_in("enroller"), {x.name for x in site.home.iterdir()}
    site.keys("0042#")
    site.place(2)
    site.keys("0042#")
    site.place(1, curled=(3,))
    monkeypatch.setattr(attempts, "PICTURE_SECONDS", 3.0)
    site.place(1)
    until(lambda: client("GET live")["attempts"][0]["result"] == "matched")
    live = client("GET live")
    matched, again, rejected = live["attempts"][:3]
    assert (
        matched["distance"] < matched["threshold"] == rejected["threshold"] < rejected["distance"]
    )
    assert (matched["name"], again["advice"]) == (
        "Ada Byron",
        "Straighten and uncover every finger",
    )
    jpeg = client.call(f"GET attempts/{matched['number']}/picture").content
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert (live["picture"]["axes"].keys(), len(live["picture"]["outline"])) == ({*scheme.AXES}, 56)
    for ends in live["picture"][
        "axes"
    ].values():  # each lies on the hand, which is darker than the board
        x, y = np.mean(ends, axis=0).astype(int)
        assert picture[y, x] < np.median(picture) - 15
    until(lambda: client.call(f"GET attempts/{matched['number']}/picture").status_code == 404, 10)
    assert {x.name for x in site.home.iterdir()} == files
    assert not any(jpeg[-200:] in x.read_bytes() for x in site.home.glob("handgate.db*"))
    until(lambda: client("GET health")["total"]["comparisons"] == 2)
    assert [client("GET health")["total"][x] for x in ("retried", "rejected")] == [1, 1]


def test_a_practice_is_seen_live_and_opens_nothing(site):
    client, pulses = site.signed_in("enroller"), site.terminal.bench.panel.pulses[Output.RELAY]
    client("POST practice")
    until(lambda: (live := client("GET live"))["picture"] and not live["attempt"], 10)
    assert "someone is using" in client.refusal("POST practice")[1].lower()
    site.place(1)
    site.await_display("Measured")
    assert site.terminal.bench.panel.pulses[Output.RELAY] == pulses


def test_remote_unlock_is_off_until_the_shell_says_and_then_journalled_and_never_in_a_lockdown(
    site,
):
    client, pulses = site.signed_in(), site.terminal.bench.panel.pulses
    until(lambda: not client("GET door")["unlocked"])
    before = pulses[Output.RELAY]
    assert "remote unlock is off" in client.refusal("POST door/unlock", {})[1].lower()
    site("console", "remote-unlock", "on")
    client("POST door/lockdown", {})
    assert client.refusal("POST door/unlock", {})[0] == 409
    assert (pulses[Output.RELAY], "no entry: lockdown" in client("GET /")) == (before, True)
    client("POST door/all-clear", {})
    client("POST door/unlock", {"reason": "a delivery"})
    assert pulses[Output.RELAY] == before + 1
    assert [(x["by"], x["reason"]) for x in site.events("unlocked")] == [
        ("console user administrator", "a delivery")
    ]


def test_the_live_view_hides_what_is_typed(site):
    site.keys("2468")
    client = site.signed_in("enroller")
    until(lambda: site.terminal.bench.panel.screen == ("ID", "2468"))
    until(lambda: client("GET live")["headline"] == "ID")
    assert client("GET live")["detail"] == ""
    site.keys("*")
    site.await_display("Enter your ID, then #")


def test_a_calibration_that_cannot_start_leaves_the_camera_to_the_door(site, monkeypatch):
    def launch(**_):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    monkeypatch.setattr(calibrator, "launch", launch)
    assert "could not start" in site.signed_in().refusal("POST calibration", SHEET)[1]
    assert (site.console.ask().camera_is_ready, site.console.ask().ailments) == (True, [])


def test_during_a_calibration_no_hand_is_taken_and_cancelling_it_changes_nothing(site):
    client, rig = site.signed_in(), (site.home / "rig.toml").read_text()
    assert client.refusal("POST calibration", SHEET | {"width_mm": 25.2})[0] == 422
    client("POST calibration", SHEET)
    until(lambda: client("GET calibration")["picture"])
    assert client.refusal("POST calibration", SHEET) == (400, "A calibration is under way.")
    assert client.refusal("POST calibration/result")[0] == 400
    client("POST calibration/step", {"turn": 1})
    assert (
        client.refusal("POST calibration/step", {"turn": 1})[1]
        == "That step has been taken already."
    )
    site.keys("0042#")
    site.await_display("Out of order")
    client("DELETE calibration")
    until(lambda: site.console.ask().camera_is_ready)
    site.keys("0042#")
    site.place(1)
    site.await_display("Welcome")
    assert (site.home / "rig.toml").read_text() == rig
