"""First start, signing in, accounts and tokens."""

import pytest

from appliance.hardware.clock import SystemClock
from appliance.web.guesses import Guesses, TooManyError
from tests.web.site import PASSWORD, a_site

WRONG = (400, "That name or password is wrong.")


@pytest.fixture
def later(monkeypatch):
    """Moves the monotonic clock. Ask for it before a console is made."""
    now = [1.0]
    monkeypatch.setattr(SystemClock, "monotonic", lambda _: now[0])
    return lambda seconds: now.append(now.pop() + seconds)


def test_the_first_account_takes_a_fresh_code_from_the_shell_once(later, tmp_path):
    with a_site(tmp_path, None, has_accounts=False) as site:
        client, given = site.serve().stranger(), {"name": "ada", "password": PASSWORD}
        assert "no account yet" in client("GET /", follow_redirects=True)
        for code in ("", "0000 0000 0000"):
            assert (
                "code is wrong" in client.refusal("POST first-account", given | {"code": code})[1]
            )
        stale = site.code()
        later(15 * 60)
        assert client.refusal("POST first-account", given | {"code": stale})[0] == 400
        given["code"] = site.code().replace(" ", "-")
        for weak in ("short", "password1234", "ada-ada-ada-ada"):
            assert "password" in client.refusal("POST first-account", given | {"password": weak})[1]
        assert client("POST first-account", given)["role"] == "administrator"
        assert "Latest events" in client("GET /")
        again = given | {"name": "eve", "code": site.code()}
        assert site.stranger().refusal("POST first-account", again)[0] == 409
        stored = b"".join(each.read_bytes() for each in site.home.glob("handgate.db*"))
        assert (b"$argon2id$" in stored, PASSWORD.encode() in stored) == (True, False)


def test_codes_cannot_be_guessed_at(tmp_path):
    with a_site(tmp_path, None, has_accounts=False) as site:
        client, code = site.serve().stranger(), site.code()
        tries = (
            {"name": f"n{n}", "password": PASSWORD, "code": x}
            for n, x in enumerate([*"12345", code])
        )
        assert [client.refusal("POST first-account", x)[0] for x in tries] == [400] * 5 + [429]


def test_wrong_passwords_are_limited_and_journalled_once_without_the_name(later, site):
    client = site.stranger()
    for name in ("Viewer", "nobody"):
        assert [
            client.refusal("POST session", {"name": name, "password": "x"}) for _ in range(5)
        ] == [WRONG] * 5
        limited = client.call("POST session", {"name": name.upper(), "password": PASSWORD})
        assert (limited.status_code, limited.headers["Retry-After"]) == (429, "900")
    (event,) = site.events("guesses limited")
    assert (event["address"], "iewer" in str(event)) == ("127.0.0.1", False)
    site.signed_in("payroll")
    later(900)
    site.signed_in("viewer")


def test_guesses_from_elsewhere_do_not_shut_the_owner_out_and_one_address_cannot_try_many_names():
    guesses = Guesses(lambda: 0.0)

    def guess(name, address):
        try:
            with guesses.at(name, address):
                raise KeyError
        except (KeyError, TooManyError) as error:
            return isinstance(error, KeyError)

    with guesses.at("ada", "her desk"):
        pass
    assert sum(guess("ada", f"address {n}") for n in range(50)) == 5
    assert guess("ada", "her desk")
    assert sum(guess(f"name {n}", "one address") for n in range(50)) == 20


def test_a_session_ends_when_idle_when_old_and_on_signing_out(later, site):
    idle, busy, leaving = (site.signed_in("viewer") for _ in range(3))
    copy = site.stranger(cookies=leaving.cookies)
    leaving("DELETE session")
    assert copy.refusal("GET door")[0] == 401
    for _ in range(23):
        later(1800)
        busy("GET door")
    assert idle.refusal("GET door")[0] == 401
    later(1800)
    assert busy.refusal("GET door")[0] == 401


def test_a_new_role_a_new_password_and_a_removal_hold_at_once(site):
    admin, theirs = site.signed_in(), site.signed_in("payroll")
    admin("PATCH accounts/payroll", {"role": "viewer"})
    assert theirs.refusal("GET timesheets") == (403, "The role viewer may not do that.")
    other, new = site.signed_in("payroll"), {"current": PASSWORD, "password": "another odd phrase"}
    assert theirs.refusal("PUT session/password", new | {"current": "x"})[0] == 400
    theirs("PUT session/password", new)
    assert (theirs.call("GET door").status_code, other.call("GET door").status_code) == (200, 401)
    site("console", "password", "payroll", input="set from the shell\n")
    assert theirs.refusal("GET door")[0] == 401
    theirs.sign_in("payroll", "set from the shell")
    admin("DELETE accounts/payroll")
    assert theirs.refusal("GET door")[0] == 401


def test_the_last_administrator_stays(site):
    admin = site.signed_in()
    for route, body in (("DELETE", None), ("PATCH", {"role": "viewer"})):
        assert "keep an administrator" in admin.refusal(f"{route} accounts/administrator", body)[1]
    assert admin("GET session")["role"] == "administrator"


def test_a_token_is_journalled_by_name_and_ends_with_its_revocation_or_its_makers_authority(site):
    admin, first, second = (
        site.signed_in(),
        site.with_token("door", name="a"),
        site.with_token("door", "read", name="b"),
    )
    first("POST door/lockdown", {})
    assert [x["by"] for x in site.lines("events", "--by", "a")] == ["API token a"]
    assert (
        first.headers["Authorization"][7:].encode() not in (site.home / "handgate.db").read_bytes()
    )
    assert (
        "cannot manage accounts"
        in admin.refusal("POST tokens", {"name": "c", "scopes": ["accounts"]})[1]
    )
    admin("DELETE tokens/a")
    assert first.refusal("POST door/all-clear", {})[0] == 401
    admin("PATCH accounts/viewer", {"role": "administrator"})
    admin("PATCH accounts/administrator", {"role": "enroller"})
    assert second("GET session")["scopes"] == ["read"]
    site.signed_in("viewer")("DELETE accounts/administrator")
    assert second.refusal("GET door")[0] == 401


@pytest.mark.parametrize(
    "then", ["//example.org", "/\\example.org", "https://example.org", "javascript:1"]
)
def test_signing_in_leads_to_no_other_site(site, then):
    assert 'data-then="/"' in site.stranger()("GET /sign-in", params={"then": then})
    wanted = site.stranger()("GET /events?kind=Alarms", follow_redirects=True)
    assert 'data-then="/events?kind=Alarms"' in wanted
