"""`handgate console`: who can reach it, and what it refuses before any route sees it."""

import re
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from appliance.errors import HandgateError
from appliance.web import certificates, guesses, server
from tests.web.site import PASSWORD, Client, a_site

HAS_IPV6 = any(" lo\n" in each.read_text() for each in Path("/proc/net").glob("if_inet6"))


@contextmanager
def console(site):
    """Its port, and the address that it is bound to."""
    command = [
        Path(sys.executable).with_name("handgate"),
        "console",
        "run",
        "--port",
        "0",
        "--home",
        site.home,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r":(\d+)", process.stderr.readline())[1])
            sockets = "".join(each.read_text() for each in Path("/proc/net").glob("tcp*"))
            yield port, re.search(rf"(\w+):{port:04X} 0+:0000 0A", sockets)[1]
            assert not re.search(
                "cv2|llvmlite|litert", Path(f"/proc/{process.pid}/maps").read_text()
            )
        finally:
            process.terminate()
        assert (process.wait(), "Traceback" in process.stderr.read()) == (143, False)


def test_it_is_on_loopback_until_it_is_opened_and_then_only_with_tls(tmp_path):
    with a_site(tmp_path, None) as site:
        with console(site) as (port, bound), Client(f"http://localhost:{port}") as client:
            assert bound == "0100007F"
            assert client.sign_in("payroll")("POST exports", {}).startswith("id,name,date")
        told = site("console", "open").stderr
        assert site("console", "open").stderr == told
        trust = ssl.create_default_context(cafile=site.home / "console.pem")
        with (
            console(site) as (port, bound),
            Client(f"https://localhost:{port}", verify=trust) as client,
        ):
            cookie = client.call("POST session", {"name": "viewer", "password": PASSWORD}).headers[
                "Set-Cookie"
            ]
            assert bound == "0" * (32 if socket.has_dualstack_ipv6() else 8)
            assert all(each in cookie for each in ("__Host-", "Secure", "HttpOnly", "SameSite=lax"))
            assert client("GET door")["running"] is False
            assert (
                certificates.described(ssl.get_server_certificate(("localhost", port)).encode())
                in told
            )
            with pytest.raises(httpx.TransportError):
                client.get(f"http://localhost:{port}/sign-in")
        (site.home / "console.pem").unlink()
        with pytest.raises(HandgateError, match="handgate console open"):
            site("console", "run")
        site("console", "close")
        assert [each["network"] for each in site.events("console changed")] == [True, True, False]


@pytest.mark.skipif(not HAS_IPV6, reason="loopback has no IPv6 address")
def test_once_opened_it_is_reached_by_both_families(tmp_path):
    with a_site(tmp_path, None) as site:
        site("console", "open")
        trust = ssl.create_default_context(cafile=site.home / "console.pem")
        with console(site) as (port, _):
            for host in ("127.0.0.1", "[::1]"):
                with Client(f"https://{host}:{port}", verify=trust) as client:
                    client.sign_in("viewer")
        assert [each["address"] for each in site.events("signed in")] == ["127.0.0.1", "::1"]


def test_a_block_of_ipv6_addresses_shares_its_guesses_but_shuts_no_owner_out():
    limits = guesses.Guesses(lambda: 0.0)
    with limits.at("owner", "fd00::ffff"):
        pass
    for number in range(guesses.MOST_FROM_AN_ADDRESS):
        with pytest.raises(KeyError), limits.at(f"name {number}", f"fd00::{number}"):
            raise KeyError
    with pytest.raises(guesses.TooManyError), limits.at("another", "fd00::1:1"):
        pass
    with limits.at("owner", "fd00::ffff"), limits.at("another", "fd00:0:0:1::1"):
        pass


def test_a_certificate_of_ones_own_must_go_with_its_key(site, tmp_path):
    for name in ("one", "other"):
        (tmp_path / name).write_bytes(certificates.self_signed(["door.example"]))
    with pytest.raises(HandgateError, match="not the first certificate's"):
        site("console", "open", "--certificate", tmp_path / "one", "--key", tmp_path / "other")
    assert not (site.home / "console.toml").exists()
    told = site(
        "console", "open", "--certificate", tmp_path / "one", "--key", tmp_path / "one"
    ).stderr
    assert certificates.described((tmp_path / "one").read_bytes()) in told


def test_on_loopback_it_answers_to_no_other_name(site):
    assert site.stranger().refusal("GET /sign-in", headers={"Host": "localhost.example"})[0] == 421


def test_a_body_past_its_limit_is_refused_whether_or_not_it_says_its_length(site):
    client, block = site.signed_in(), b" " * (1 << 16)
    for route, blocks, limit in (
        ("POST people", 2, "64 kB"),
        ("POST imports/people?name=a.csv", 513, "32 MB"),
    ):
        for content in (block * blocks, iter([block] * blocks)):
            refusal = client.refusal(
                route, content=content, headers={"Content-Type": "application/json"}
            )
            assert refusal == (413, f"That is over the limit of {limit}.")
    assert [*site.home.glob(".draft-*")] == []


@pytest.mark.parametrize(
    "content",
    [
        b"{",
        b"[" * 50_000,
        b"\xff",
        b'{"id": "\\ud800"}',
        b'{"\\ud800": 1}',
        b'{"id": "5", "threshold": 1e999}',
        b'{"id": 5}',
        b'{"id": "5", "name": "a\\u0000"}',
    ],
    ids=range(8),
)
def test_a_body_that_makes_no_sense_gets_a_sentence(site, content):
    status, detail = site.signed_in().refusal(
        "POST people", content=content, headers={"Content-Type": "application/json"}
    )
    assert (status in (400, 422), detail.endswith("."), len(site.people())) == (True, True, 2)


@pytest.mark.parametrize("route", [None, "session", "imports/people"])
def test_the_quietest_connection_makes_room(site, monkeypatch, caplog, route):
    monkeypatch.setattr(server, "MOST_CONNECTIONS", 3)
    headers = site.signed_in().build_request("POST", "/", content=b"{}").headers
    lines = [f"POST /api/v1/{route} HTTP/1.1", *map(": ".join, headers.items())]
    address, idle = ("127.0.0.1", httpx.URL(site.address).port), []
    for _ in range(3):
        idle.append(site.stack.enter_context(socket.create_connection(address, 30)))
        if route:
            idle[-1].sendall("\r\n".join([*lines, "Expect: 100-continue\r\n\r\n"]).encode())
            assert b"100 Continue" in idle[-1].recv(100)
    assert site.signed_in()("GET door")["running"] is False
    assert idle[0].recv(1) == b""
    site.stack.close()
    assert ([*site.home.glob(".draft-*")], "Traceback" in caplog.text) == ([], False)


def test_an_error_never_repeats_a_password(site):
    assert PASSWORD not in site.stranger().call("POST session", {"password": [PASSWORD]}).text
