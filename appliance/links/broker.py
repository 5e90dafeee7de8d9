"""One connection to an MQTT broker. Nothing outlives it: no session, and no queued message."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from appliance.errors import HandgateError
from appliance.links.addresses import tls_context, unanswered
from appliance.links.settings import MqttSettings

ANSWER_SECONDS, KEEPALIVE_SECONDS = 10.0, 15
MOST_WAITING, MOST_BYTES = 100, 200  # messages, and of each
PORTS = {"mqtt": 1883, "mqtts": 8883}


class Message(NamedTuple):
    text: str
    is_retained: bool
    at: float


@contextmanager
def broker_of(settings: MqttSettings, will: tuple[str, str]) -> Iterator["Broker"]:
    parts, name = urlsplit(settings.address), f"handgate-{settings.device}"
    client = Client(CallbackAPIVersion.VERSION2, name, protocol=MQTTv5, reconnect_on_failure=False)
    if parts.scheme == "mqtts":
        client.tls_set_context(tls_context(settings.authority))
    if parts.username:
        client.username_pw_set(unquote(parts.username), settings.secret)
    client.will_set(*will, qos=1, retain=True)
    broker = Broker(client)
    try:
        port = parts.port or PORTS[parts.scheme]
        client.connect(parts.hostname or "", port, KEEPALIVE_SECONDS, clean_start=True)
    except OSError as error:
        raise unanswered(error) from error
    client.loop_start()
    try:
        broker.await_answer("the connection")
        yield broker
    finally:
        client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        client.loop_stop()


class Broker:
    """It asks one thing at a time, so each answer is to the last question."""

    def __init__(self, client: Client) -> None:
        self.inbox: deque[Message] = deque(maxlen=MOST_WAITING)
        self._client, self._answers = client, SimpleQueue[ReasonCode | None]()
        client.on_connect = client.on_publish = lambda *given: self._answers.put(given[3])
        client.on_subscribe = lambda *given: self._answers.put(given[3][0])
        client.on_disconnect = lambda *_: self._answers.put(None)
        client.on_message = self._receive

    def publish(self, topic: str, text: str, retain: bool = False) -> None:
        """Once the broker has it."""
        self._client.publish(topic, text, qos=1, retain=retain)
        self.await_answer(topic)

    def subscribe(self, topic: str) -> None:
        """What was retained is not sent; what is sent to be retained still says so."""
        options = SubscribeOptions(
            retainAsPublished=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
        )
        self._client.subscribe(topic, options=options)
        self.await_answer(topic)

    def check(self) -> None:
        if not self._answers.empty():
            self.await_answer("to go on")

    def await_answer(self, about: str) -> None:
        try:
            code = self._answers.get(timeout=ANSWER_SECONDS)
        except Empty:
            raise HandgateError("the broker does not answer") from None
        if code is None:
            raise HandgateError("the broker has closed the connection")
        if code.is_failure:
            raise HandgateError(f"the broker refused {about}: {str(code).lower()}")

    def _receive(self, _: Client, __: Any, message: MQTTMessage) -> None:
        text = message.payload[:MOST_BYTES].decode(errors="replace")
        self.inbox.append(Message(text, message.retain, time.monotonic()))
