"""Every operation in the OpenAPI document, as an administrator, with the terminal running."""

import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest
import schemathesis
from argon2 import PasswordHasher
from fastapi.routing import iter_route_contexts
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from appliance.access.console_code import new_code
from appliance.files import sealed
from appliance.store.home import BACKUP_KEY, DATABASE, open_home
from appliance.web import jobs, passwords
from appliance.web.guesses import Guesses
from tests.acts import ACT
from tests.soak.fuzz.cases import TEXTS, fuzz
from tests.web.site import PASSWORD, a_site
from tests.web.test_every_route import ROUTES

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]
OPERATIONS = [x.replace(":path", "") for x in ROUTES if " /" not in x and "openapi" not in x]
PAGES = [each for each in ROUTES if " /" in each]
CODE = new_code()
DAYS = ("2025-03-03", "2025-02-10", "0001-01-01", "9999-12-31", "2000-01-01", "2099-12-31")
# What the site holds, and the ends of each range. Noise alone would seldom get past a look-up.
KNOWN = {
    **dict.fromkeys(("who", "person", "search"), ("0042", "7")),
    **dict.fromkeys(("day", "first", "last", "period", "valid_from", "valid_until"), DAYS),
    **dict.fromkeys(("name", "schedule"), ("sample", "another")),
    **dict.fromkeys(("password", "current", "passphrase"), (PASSWORD,)),
    **dict.fromkeys(("number", "resolves", "sequence"), range(7, 13)),
    "code": (CODE,),
    "job": ("", "20"),
    "payroll_id": ("A17", "none"),
    "time": ("08:00", "24:00", "2025-03-04 17:00", "2099-12-31 24:00", "2000-01-01 00:00+23:59"),
    "hours": ("Mon-Fri 08:00-18:00", "7:30", "24", "1e308"),
    "reason": ("the foreman saw it",),
    "id": ("8", "9", "0"),
    "card": ("137:52078",),
    "pin": ("2468",),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        a_site(tmp_path_factory.mktemp("site"), patch) as site,
    ):
        # None of these has a say in an answer, and each would take most of the time.
        patch.setattr(passwords, "_hasher", PasswordHasher(1, 8, 1))
        patch.setattr(sealed, "WORK", 16)
        patch.setattr(jobs.Jobs, "run", lambda _, work: jobs._do(site.home, work))
        site.punch("03-03 08:00 in, 03-03 16:00 out, 03-04 08:00 in")
        site("console", "remote-unlock", "on")
        site("links", "webhook", "https://example.invalid/hook", "--name", "sample")
        (site.home / BACKUP_KEY).write_bytes(sealed.sealing_key(PASSWORD))
        site.serve().run_terminal()
        site.schema = schemathesis.openapi.from_dict(site.signed_in()("GET openapi.json"))
        site.schema.config.generation.update(with_security_parameters=False)  # it is signed in
        yield site


@pytest.fixture(scope="module")
def put_back(site):
    """Gives the site one of everything, and returns it to that: a request may remove it."""
    client = site.signed_in()
    client("POST schedules", {"name": "sample", "hours": "never"})
    client("POST accounts", {"name": "sample", "role": "viewer", "password": PASSWORD})
    client("POST tokens", {"name": "sample", "scopes": ["read"]})
    client("POST holidays", {"day": "2025-03-03"})
    client("POST periods/2025-02-10/approval")
    with open_home(site.home) as home:
        home.database.change("INSERT INTO door_groups VALUES ('sample', 'front', 0)")
        home.console_codes.issue(CODE, ACT)
    with (
        closing(sqlite3.connect(site.home / DATABASE, 30)) as live,
        closing(sqlite3.connect(":memory:")) as kept,
    ):
        live.backup(kept)
        yield lambda: kept.backup(live)


@pytest.fixture
def client(site, put_back):
    put_back()
    return site.signed_in()


def steer(values, chance, awkward):
    """Most strings and numbers become ones that mean something, and a few awkward."""
    for name, value in values.items() if isinstance(values, dict) else ():
        if isinstance(value, str) and awkward.strip("./") and chance.random() < 0.1:
            values[name] = awkward
        elif name in KNOWN and type(value) is type(KNOWN[name][0]) and chance.random() < 0.95:
            values[name] = chance.choice(KNOWN[name])


def test_no_operation_is_left_out(site):
    labels = {each.ok().label.replace("/api/v1/", "") for each in site.schema.get_all_operations()}
    assert labels == {*OPERATIONS, "GET /metrics"}


@pytest.mark.parametrize("route", [*OPERATIONS, "GET /metrics"])
def test_each_answer_is_as_the_document_says(site, client, put_back, route):
    method, path = route.split()
    operation = site.schema[path if path[0] == "/" else f"/api/v1/{path}"][method]
    takes_input = operation.body or [*operation.iter_parameters()]

    def call(case):
        site.console.guesses = Guesses(lambda: 0)
        if method != "GET":
            put_back()
        if method != "GET" and "session" in path:  # it may have signed this browser out
            client.sign_in("administrator")
        headers = {"X-CSRF-Token": client.headers["X-CSRF-Token"]}
        answer = case.call(site.address, headers=headers, cookies=dict(client.cookies))
        case.validate_response(answer, checks=CHECKS)
        assert answer.status_code not in (401, 403)

    @fuzz(
        40 if takes_input else 2, operation.as_strategy(), st.randoms(use_true_random=True), TEXTS
    )
    def valid(case, chance, awkward):
        steer(case.path_parameters, chance, quote(awkward, ""))
        steer(case.query, chance, awkward)
        steer(case.body, chance, awkward)
        call(case)

    valid()
    if takes_input:
        fuzz(10, operation.as_strategy(GenerationMode.NEGATIVE))(call)()


@pytest.mark.parametrize("route", PAGES)
def test_a_page_takes_any_query(site, client, route):
    (served,) = (x for x in iter_route_contexts(site.app.routes) if f"GET {x.path}" == route)
    names = {x.name for x in served.dependant.query_params} | {"day", "person", "before", "outcome"}
    values = {name: st.sampled_from(KNOWN.get(name, "01")) | TEXTS for name in sorted(names)}

    @fuzz(30, st.fixed_dictionaries({}, optional=values))
    def check(query):
        path = route.format(who="0042", name="sample")
        assert client.call(path, params=query).status_code < 500

    check()


HEADERS = ("Host", "Origin", "Cookie", "Authorization", "X-CSRF-Token", "Content-Type", "Range")
BEGINNINGS = ("", "localhost:", "localhost:9", "Bearer ", "bytes=", "application/json; charset=")
ENDINGS = st.just(b"9999") | st.text(
    st.characters(min_codepoint=33, codec="latin-1", exclude_characters="\x7f"), min_size=1
).map(lambda x: x.encode("latin-1"))
TARGETS = (
    "GET /",
    "GET /sign-in",
    "GET /static/icon.svg",
    "GET door",
    "POST session",
    "POST people",
)


def test_any_header_is_answered(client):
    @fuzz(300, *map(st.sampled_from, (TARGETS, HEADERS, BEGINNINGS)), ENDINGS)
    def check(target, name, beginning, ending):
        value = (beginning.encode() + ending).strip()
        assert client.call(target, {}, headers={name: value}).status_code < 500

    check()
