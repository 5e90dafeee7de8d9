"""A running terminal, real Mosquitto, and a listener in Home Assistant's place."""

import json
from contextlib import closing
from functools import partial

import jinja2
import pytest

from appliance.access.alarms import Switch
from appliance.links import service
from appliance.links.tickets import GRACE_SECONDS, LIFE_SECONDS, Tickets
from appliance.terminal.outputs import Output
from tests.pi.bench import in_a_thread, until
from tests.site.receivers import Listener
from tests.site.servers import PASSWORD
from tests.web.site import a_site

COMMAND = "handgate/front/command"


@pytest.fixture
def door(tmp_path, monkeypatch):
    for name in ("POLL_SECONDS", "WATCH_SECONDS", "FIRST_WAIT_SECONDS"):
        monkeypatch.setattr(service, name, 0.02)
    with a_site(tmp_path, monkeypatch) as site:
        site.configure("door", unlock_seconds=0.3).run_terminal()
        site.stack.enter_context(in_a_thread(partial(service.serve, site.home)))
        yield site


@pytest.fixture
def house(mosquitto):
    with closing(Listener(mosquitto.port)) as listener:
        yield listener


def connect(door, mosquitto, house, *options):
    door("links", "mqtt", f"mqtt://127.0.0.1:{mosquitto.port}", "--device", "Front", *options)
    until(lambda: house.latest.get("handgate/front/availability") == "online", 20)


def entity(house, component, name):
    text = house.latest.get(f"homeassistant/{component}/handgate_front/{name}/config")
    return json.loads(text) if text else None


def reading(house, name):
    """As Home Assistant would work it out."""
    config = entity(house, "binary_sensor", name)
    state = json.loads(house.latest[config["state_topic"]])
    return jinja2.Template(config["value_template"]).render(value_json=state)


def pulses(door):
    return door.terminal.bench.panel.pulses[Output.RELAY]


def test_the_door_its_alarms_and_its_events_are_discovered(door, mosquitto, house):
    connect(door, mosquitto, house)
    assert [reading(house, x) for x in ("door", "lock", "forced", "tamper")] == ["OFF"] * 4
    door.terminal.do(lambda: door.terminal.bench.panel.switch(Switch.CONTACT, True))
    until(lambda: house.events("front") and reading(house, "forced") == "ON", 20)
    assert (reading(house, "door"), reading(house, "lock")) == ("ON", "OFF")
    [event] = house.events("front")
    assert event["event_type"] == "forced" in entity(house, "event", "event")["event_types"]
    assert (entity(house, "button", "unlock"), house.latest["handgate/front/ticket"]) == (None, "")
    door("links", "mqtt", f"mqtt://127.0.0.1:{mosquitto.port}", "--device", "side")
    until(lambda: house.latest.get("handgate/side/availability") == "online", 20)
    door("links", "remove", "mqtt")
    until(lambda: house.latest["handgate/side/availability"] == "offline", 20)
    assert house.latest["handgate/front/availability"] == "offline"
    assert [topic for topic, text in house.latest.items() if text and "config" in topic] == []


def test_events_wait_for_a_broker_that_is_down(door, mosquitto, house):
    connect(door, mosquitto, house)
    mosquitto.stop()
    until(lambda: door.lines("links", "list")[0]["fault"], 20)
    for word in ("lockdown", "clear"):
        door("door", word)
    mosquitto.start()
    until(lambda: len(house.events("front")) == 2, 20)
    assert [x["event_type"] for x in house.events("front")] == ["lockdown", "all_clear"]


def test_only_a_fresh_press_opens_the_door(door, mosquitto, house, caplog):
    def button(name="unlock", other_than=None):
        until(lambda: entity(house, "button", name) and other_than != ticket(), 20)
        until(lambda: entity(house, "button", name)["payload_press"].endswith(ticket()), 20)
        return entity(house, "button", name)["payload_press"]

    def ticket():
        return house.latest["handgate/front/ticket"]

    def is_refused(text, retain=False):
        caplog.clear()
        house.publish(COMMAND, text, retain)
        until(lambda: "command was refused" in caplog.text, 20)
        return pulses(door) == 1

    connect(door, mosquitto, house)
    house.publish(COMMAND, "unlock ", retain=True)  # commands are off
    connect(door, mosquitto, house, "--commands")
    house.publish(COMMAND, first := button())
    until(lambda: pulses(door) == 1, 20)
    assert is_refused(first)
    assert is_refused("unlock")
    retained = button(other_than=first[7:])
    assert is_refused(retained, retain=True)
    assert is_refused(retained)
    before_the_restart = button(other_than=retained[7:])
    mosquitto.stop()
    mosquitto.start()
    button(other_than=before_the_restart[7:])
    assert is_refused(before_the_restart)
    house.publish(COMMAND, lockdown := button("lock_down"))
    assert is_refused(button(other_than=lockdown[9:]))
    assert "suspended" in caplog.text
    assert [x["by"] for x in door.events("unlocked")] == ["MQTT link mqtt"]


def test_a_ticket_that_was_held_back_lapses():
    (tickets := Tickets()).renew_if_due(0)
    early = tickets.current
    assert not tickets.renew_if_due(LIFE_SECONDS - 1)
    assert tickets.renew_if_due(LIFE_SECONDS)
    assert not tickets.spend(early, LIFE_SECONDS + GRACE_SECONDS)
    assert not tickets.spend("", LIFE_SECONDS)
    assert tickets.spend(tickets.current, LIFE_SECONDS + GRACE_SECONDS)


def test_tls_and_the_password_are_checked(door, mosquitto):
    def fault(password, *options):
        address = f"mqtts://door@127.0.0.1:{mosquitto.tls_port}"
        door("links", "mqtt", address, *options, input=password)
        until(lambda: door.lines("links", "list")[0]["fault"] != "not tried yet", 20)
        return door.lines("links", "list")[0]["fault"]

    assert "certificate verify failed" in fault(PASSWORD)
    assert "not authorized" in fault("wrong", "--ca", mosquitto.certificate)
    assert fault(PASSWORD, "--ca", mosquitto.certificate) is None
