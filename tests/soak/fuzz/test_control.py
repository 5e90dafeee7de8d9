"""The socket of `handgate run`, on a fake Pi whose relay is watched."""

import json
import resource
import socket
import time
from contextlib import ExitStack, suppress
from typing import get_args

import pytest
from hypothesis import strategies as st

from appliance.daemon import control
from tests.pi.bench import until
from tests.soak.fuzz.cases import TEXTS, fuzz, mutated

RELAY = 17
NUMBERS = st.integers() | st.floats() | st.sampled_from((1 << 63, -(1 << 63), 10**400))
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=4,
)
# Stated afresh: the types that each field of an unlock may have.
TYPES = {"by": [str], "reason": [str, type(None)], "made_at": [float]}


@pytest.fixture
def unit(pi):
    """Afterwards the same process still answers, and unlocks for the first time when asked."""
    pi.handgate("setup", "--timezone", "UTC", "--lock", "maglock", "--relay-on", "high")
    with pi.service() as service:
        service.await_status("calibrated")
        resource.prlimit(service.process.pid, resource.RLIMIT_AS, (1 << 30, 1 << 30))
        yield pi
        assert (service.process.poll(), pi.header.history(RELAY)) == (None, [])
        assert json.loads(call(pi, json.dumps(an_unlock()).encode()))["unlocked"]
        until(lambda: pi.header.level(RELAY))


def connected(unit):
    client = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with control._address(unit.home) as address:
        client.connect(address)
    client.settimeout(30)
    return client


def call(unit, message):
    with connected(unit) as client:
        client.send(message)
        return client.recv(control.MOST_REPLY_BYTES)


def an_unlock():
    return {"asks": "unlock", "by": "a test", "reason": "why", "made_at": time.monotonic()}


def is_an_unlock(message):
    with suppress(ValueError):
        fields = json.loads(message)
        return (
            isinstance(fields, dict)
            and fields.pop("asks", None) == "unlock"
            and all(type(value) in TYPES.get(name, []) for name, value in fields.items())
            and all(len(str(value)) <= 1000 for value in fields.values())
            and -1 < time.monotonic() - fields.get("made_at", -10) < control.FRESH_SECONDS
        )
    return False


@st.composite
def spoilt_unlocks(draw):
    fields = an_unlock()
    name = draw(st.sampled_from([*fields]))
    other = draw(TEXTS.filter(lambda text: text not in control.Request.model_fields))
    changed = (
        fields | {name: draw(VALUES)},
        fields | {name: str(fields[name])},
        fields | {other: draw(VALUES)},
        {key: value for key, value in fields.items() if key != name},
    )
    return json.dumps(draw(st.sampled_from(changed))).encode()


def test_no_malformed_request_unlocks_the_door(unit):
    sample = b'{"asks": "unlock", "by": "a test", "made_at": NOW}'

    @fuzz(2000, spoilt_unlocks() | mutated(sample) | st.binary(min_size=1))
    def check(message):
        message = message.replace(b"NOW", b"%f" % (time.monotonic() - 0.01))
        if message and not is_an_unlock(message):
            reply = call(unit, message)
            assert reply.startswith(b"!") or not json.loads(reply)["unlocked"]

    check()


def test_every_other_request_is_answered_whatever_it_holds(unit):
    asks = st.sampled_from([x for x in get_args(control.Asks) if x != "unlock"])
    optional = dict.fromkeys(("by", "reason", "person"), TEXTS) | {
        "hand": st.sampled_from(("left", "right")),
        "highest": st.integers(-1, 4),
        "number": st.integers() | st.just(10**400),
        "sheet": st.fixed_dictionaries(
            dict.fromkeys(("width_mm", "height_mm", "thickness_mm"), NUMBERS)
        ),
    }

    @fuzz(1000, st.fixed_dictionaries({"asks": asks}, optional=optional))
    def check(fields):
        reply = call(unit, json.dumps(fields).encode())
        assert reply.startswith(b"!") or not control.Status.model_validate_json(reply).unlocked

    check()


def test_what_is_past_a_limit_is_refused(unit):
    def padded(length):
        return json.dumps(an_unlock()).encode().ljust(length)

    assert call(unit, padded(control.MOST_BYTES) + b"and more").startswith(b"!")
    assert call(unit, json.dumps(an_unlock() | {"by": "x" * 1001}).encode()).startswith(b"!")
    assert call(unit, b'{"by":' + b"[" * 60_000).startswith(b"!")
    with ExitStack() as stack:
        silent = [stack.enter_context(connected(unit)) for _ in range(20 * control.MOST_CALLERS)]
        assert not json.loads(call(unit, b"{}"))["unlocked"]
        assert {each.recv(1) for each in silent[: -control.MOST_CALLERS]} == {b""}
