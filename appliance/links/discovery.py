"""What Home Assistant is told of a door, by its MQTT discovery."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from appliance.access.alarms import Alarm
from appliance.links.messages import type_of
from appliance.links.settings import AT_THE_DOOR, MqttSettings

COMMANDS = {"unlock": "Unlock", "lockdown": "Lock down"}
_VERSION = version("handgate")
_ALARM_CLASSES = {Alarm.TAMPER: "tamper", Alarm.BELL: "sound", Alarm.AUX_INPUT: None}
# Each one's name, its device class, and when it is on.
_SENSORS = {
    "Door": ("door", "value_json.is_open"),
    "Lock": ("lock", "value_json.unlocked"),
    "Entry suspended": ("safety", "value_json.suspended"),
    "Needs care": ("problem", "value_json.ailments"),
} | {
    alarm.capitalize(): (_ALARM_CLASSES.get(alarm, "safety"), f"'{alarm}' in value_json.alarms")
    for alarm in Alarm
    if alarm is not Alarm.SHIFT_BELL
}


def topic(settings: MqttSettings, leaf: str) -> str:
    return f"handgate/{settings.device}/{leaf}"


def readings(settings: MqttSettings) -> Iterator[tuple[str, str]]:
    """Topics, with what each is to retain."""
    for name, (kind, condition) in _SENSORS.items():
        template = f"{{{{ 'ON' if {condition} else 'OFF' }}}}"
        fields = {"state_topic": topic(settings, "state"), "value_template": template}
        yield from _entity(
            settings, "binary_sensor", name, fields | ({"device_class": kind} if kind else {})
        )
    events = {"state_topic": topic(settings, "event"), "event_types": [*map(type_of, AT_THE_DOOR)]}
    yield from _entity(settings, "event", "Event", events)


def buttons(settings: MqttSettings, ticket: str) -> Iterator[tuple[str, str]]:
    """Each holds the ticket, so pressing it needs no template. With commands off, they go."""
    for word, name in COMMANDS.items():
        fields = {"command_topic": topic(settings, "command"), "payload_press": f"{word} {ticket}"}
        for where, config in _entity(settings, "button", name, fields):
            yield where, config if settings.commands else ""


def _entity(
    settings: MqttSettings, component: str, name: str, fields: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    if settings.discovery:
        node, part = f"handgate_{settings.device}", type_of(name.lower())
        config = fields | {
            "name": name,
            "unique_id": f"{node}_{part}",
            "availability_topic": topic(settings, "availability"),
            "device": {
                "identifiers": [node],
                "name": settings.device,
                "manufacturer": "Handgate",
                "sw_version": _VERSION,
            },
        }
        yield f"{settings.discovery}/{component}/{node}/{part}/config", json.dumps(config)
