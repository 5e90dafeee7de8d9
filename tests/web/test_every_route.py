"""Walks every route with no account, with each role, and with a token for each scope."""

import re
from base64 import b64encode

import numpy as np
import pytest
from fastapi.routing import iter_route_contexts

from appliance.access.roles import NEVER_FOR_TOKENS, Role, Scope
from appliance.files.sealed import sealing_key
from appliance.matching.template import Template
from appliance.store.home import BACKUP_KEY, open_home
from appliance.web.guard import HEADERS
from tests.acts import enrol
from tests.web.site import MARKUP, WHY, a_site

ANYONE, KNOWN = None, ""
# Stated here afresh, so that a slip in the product's own tables shows.
HAS = {
    "viewer": "read metrics",
    "enroller": "read metrics enrol",
    "payroll": "read metrics hours payroll",
    "administrator": "read metrics enrol authority hours payroll door unlock maintain accounts",
}
NEEDS = {
    ANYONE: "GET /sign-in, POST session, POST first-account",
    KNOWN: """
        GET session, PUT session/password, GET openapi.json, GET /reference, GET /me,
        DELETE session""",
    "read": """
        GET /, GET /people, GET /people/{who}, GET /schedules, GET /events, GET /health,
        GET door, GET people, GET people/{who}, GET schedules, GET holidays, GET events,
        GET health, GET health/re-enrol, GET /site, GET /site/{name}, GET site, GET door-groups,
        GET links, GET links/{name}/parked""",
    "metrics": "GET /metrics",
    "enrol": """
        GET /live, GET /add-person, GET /people/{who}/enrol, GET live,
        GET attempts/{number}/picture, POST enrolment, POST practice, DELETE enrolment,
        POST people, PATCH people/{who}, DELETE people/{who}/lockout,
        POST people/{who}/withdrawal, POST people/{who}/removal""",
    "enrol authority": "POST imports/people",
    "hours": """
        GET /timesheets, GET /timesheets/{who}, GET timesheets, GET timesheets/{who},
        POST exports""",
    "payroll": """
        POST timesheets/{who}/punches, POST timesheets/{who}/leave,
        PUT timesheets/{who}/payroll-id, PATCH punches/{number}, POST punches/{number}/approval,
        POST punches/{number}/void, POST periods/{day}/approval, POST periods/{day}/reopening,
        POST imports/punches, POST links/{name}/retry, POST links/{name}/dismissal""",
    "door": """
        POST door/lockdown, POST door/all-clear, POST schedules, DELETE schedules/{name:path},
        PUT schedules/{name:path},
        POST holidays, DELETE holidays/{day}, POST door-groups, PUT door-groups/{name:path},
        DELETE door-groups/{name:path}""",
    "unlock": "POST door/unlock",
    "maintain": """
        GET /calibration, GET /backup, GET calibration, POST calibration, POST calibration/step,
        POST calibration/result, DELETE calibration, PUT backups/passphrase, POST backups""",
    "accounts": """
        GET /accounts, GET accounts, POST accounts, PATCH accounts/{name},
        DELETE accounts/{name}, GET tokens, POST tokens, DELETE tokens/{name}""",
}
ROUTES = {route.strip(): needs for needs, routes in NEEDS.items() for route in routes.split(",")}
BODIES = {"POST enrolment": {"person": "0042"}, "PATCH people/{who}": {"enabled": True}}


@pytest.fixture(scope="module")
def site(tmp_path_factory, millimetres):
    with (
        pytest.MonkeyPatch.context() as patch,
        a_site(tmp_path_factory.mktemp("site"), patch) as site,
    ):
        with open_home(site.home) as home:
            enrol(home, "0042", Template.of([millimetres(1)]))
        site("people", "set", "0042", "--name", MARKUP, "--reason", MARKUP)
        site("schedules", "set", MARKUP, "daily 00:00-24:00")
        site("holidays", "add", "2025-12-25", "--name", MARKUP)
        site.punch("03-03 08:00 in, 03-03 16:00 out, 03-04 08:00 in")
        site("console", "remote-unlock", "on")
        (site.home / BACKUP_KEY).write_bytes(sealing_key("a passphrase that is long"))
        site("links", "webhook", "https://example.invalid/hook", "--name", "nothing")
        with open_home(site.home) as home:
            home.links.park("nothing", 1, MARKUP)
            home.database.change("INSERT INTO door_groups VALUES (?, 'front', 0)", MARKUP)
        site.serve().run_terminal().keys("0042#")
        site.place(2)
        site("people", "set", "0042", "--schedule", MARKUP)
        with open_home(site.home) as home:
            for _ in range(3):
                home.health.note_margin(home.people.with_id("0042").uuid, 2.0)
        yield site


def visit(client, route):
    """So that nothing is removed, three routes are given what is not there."""
    who = "404" if route.endswith(("removal", "withdrawal")) else "0042"
    name = "other" if route.endswith("dismissal") else "nothing"
    path = route.replace(":path", "").format(who=who, number=1, day="2025-03-03", name=name)
    body = (
        None
        if route.startswith("GET")
        else BODIES.get(route, WHY if "exports" not in route else {})
    )
    return client.call(path, body, params={"period": "2025-03-03"} if "timesheets" in route else {})


def walk(site, client, has):
    """What it was sent. It signs out last."""
    answers = {}
    for route in sorted(ROUTES, key=lambda each: each == "DELETE session"):
        needs = ROUTES[route]
        answers[route] = answer = visit(client, route)
        assert HEADERS.items() <= {x: answer.headers.get(x) for x in HEADERS}.items(), route
        assert answer.headers["Cache-Control"] == "no-store", route
        if needs is ANYONE or (has is not None and {*needs.split()} <= {*has.split()}):
            is_a_read = route.startswith("GET")
            assert answer.status_code in (
                (200,) if is_a_read else (200, 202, 400, 404, 409, 422)
            ), route
        elif has is not None:
            assert answer.status_code == 403, route
        elif route.startswith("GET /") and route != "GET /metrics":
            assert answer.headers["Location"].startswith("/sign-in"), route
        else:
            assert answer.status_code == 401, route
    return answers


def test_no_route_is_left_out(site):
    served = {
        f"{method} {each.path.removeprefix('/api/v1/')}"
        for each in iter_route_contexts(site.app.routes)
        for method in each.methods or ()
    }
    assert served == ROUTES.keys()
    assert HAS.keys() == {*Role}


def test_with_no_account_nothing_is_shown_or_changed(site):
    before = site("events").stdout
    answers = walk(site, site.stranger(), None)
    assert not any("0042" in each.text for each in answers.values() if each.text)
    assert site("events").stdout == before


@pytest.mark.parametrize("role", HAS)
def test_each_role_has_its_routes_and_none_gives_a_template(site, role, millimetres):
    def figures_in(text):
        numbers = np.array([float(x) for x in re.findall(r"-?\d+\.\d+", text)] or [0])
        return np.mean([np.abs(numbers - each).min() < 0.0006 for each in millimetres(1)])

    with open_home(site.home) as home:
        sealed = home.database.value("SELECT sealed FROM templates")
    assert figures_in(site("people", "export", "0042").stdout) == 1
    for route, answer in walk(site, site.signed_in(role), HAS[role]).items():
        assert figures_in(answer.text) < 0.05, route
        for secret in (sealed[:30], (site.home / "master.key").read_bytes()[:30]):
            assert not any(
                x in answer.content for x in (secret, secret.hex().encode(), b64encode(secret))
            )


@pytest.mark.parametrize("scope", sorted({*Scope} - NEVER_FOR_TOKENS))
def test_a_token_has_only_its_scopes_routes(site, scope):
    client = site.with_token(scope, name=scope)
    for route, needs in ROUTES.items():
        if needs and needs != scope:
            assert visit(client, route).status_code == 403, route
    if own := next((route for route, needs in ROUTES.items() if needs == scope), None):
        assert visit(client, own).status_code not in (401, 403)


def test_every_change_needs_the_pages_own_token_and_origin(site):
    client = site.signed_in()
    for route in (each for each in ROUTES if not each.startswith("GET")):
        for header, value in (("X-CSRF-Token", "guessed"), ("Origin", "http://localhost:1")):
            if ROUTES[route] is not ANYONE or header == "Origin":
                other = site.stranger(
                    cookies=client.cookies, headers={**client.headers, header.lower(): value}
                )
                assert visit(other, route).status_code == 403, (route, header)


def test_a_name_with_markup_stays_text_on_every_page(site):
    client = site.signed_in()
    pages = {
        x: visit(client, x).text for x in ROUTES if x.startswith("GET /") and x != "GET /metrics"
    }
    pages["search"] = client("GET /people", params={"search": MARKUP})
    pages["failure"] = client.call("GET /events", params={"person": MARKUP[:30]}).text
    assert [route for route, page in pages.items() if "<img src=x" in page] == []
    nameless = {
        route.removeprefix("GET /") for route, page in pages.items() if "&lt;img src=x" not in page
    }
    assert nameless <= {"", "sign-in", "reference", "me", "calibration", "backup", "accounts"}
    assert "{{7*7}}" in pages["GET /people"]


def test_the_openapi_document_has_every_route_of_the_api_with_its_scopes(site):
    paths = site.signed_in("viewer")("GET openapi.json")["paths"]
    stated = {
        f"{method.upper()} {path.removeprefix('/api/v1/')}": " ".join(x["security"][0]["token"])
        if "security" in x
        else ANYONE
        for path, operations in paths.items()
        for method, x in operations.items()
    }
    of_the_api = [x for x in ROUTES if not (" /" in x or "openapi" in x) or x == "GET /metrics"]
    assert all({"4XX", "503"} < {*x["responses"]} for each in paths.values() for x in each.values())
    assert stated == {each.replace(":path", ""): ROUTES[each] for each in of_the_api}


def test_no_page_loads_anything_from_elsewhere(site):
    client = site.signed_in()
    for route in (each for each in ROUTES if each.startswith("GET /")):
        links = re.findall(r'(?:src|href|action)="([^"]*)"', visit(client, route).text)
        assert [x for x in links if not re.match(r"/(?!/)|[?#]|data:image/jpeg", x)] == []
