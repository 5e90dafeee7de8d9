"""Publishes the door's state and events, and takes commands if that has been switched on."""

import json
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from appliance.access.records import Act, Outcome
from appliance.daemon.control import Request, ask
from appliance.errors import HandgateError
from appliance.hardware.clock import SystemClock
from appliance.links import discovery
from appliance.links.broker import Broker, Message, broker_of
from appliance.links.courier import Courier
from appliance.links.door import DoorNews, door_news
from appliance.links.messages import message_of, type_of
from appliance.links.settings import MqttSettings
from appliance.links.tickets import Tickets
from appliance.store.home import Home
from appliance.store.journal import Entry

ONLINE, OFFLINE = "online", "offline"

log = logging.getLogger(__name__)


@contextmanager
def mqtt_session(home: Home, name: str, settings: MqttSettings) -> Iterator["Publisher"]:
    with broker_of(settings, (discovery.topic(settings, "availability"), OFFLINE)) as broker:
        yield (publisher := Publisher(home, name, settings, broker))
        now = next((each.settings for each in home.links.all() if each.name == name), {})
        if any(now.get(x) != getattr(settings, x) for x in ("address", "device", "discovery")):
            publisher.take_down()


class Publisher:
    def __init__(self, home: Home, name: str, settings: MqttSettings, broker: Broker) -> None:
        self._home, self._settings, self._broker = home, settings, broker
        self._by, self._tickets = f"MQTT link {name}", Tickets()
        self._courier = Courier(home, name, settings.wanted, self._deliver)
        self._news: DoorNews | None = None
        self._retain(discovery.readings(settings))
        if settings.commands:
            broker.subscribe(self._topic("command"))
        else:
            self._offer("")

    def turn(self) -> bool:
        self._broker.check()
        while self._broker.inbox:
            self._obey(self._broker.inbox.popleft())
        if self._settings.commands and self._tickets.renew_if_due(time.monotonic()):
            self._offer(self._tickets.current)
        if (news := door_news(self._home)) != self._news:
            self._retain([(self._topic("state"), news.model_dump_json())])
            if not self._news or news.running != self._news.running:
                self._retain([(self._topic("availability"), ONLINE if news.running else OFFLINE)])
            self._news = news
        return self._courier.turn()

    def take_down(self) -> None:
        entities = [*discovery.readings(self._settings), *discovery.buttons(self._settings, "")]
        topics = [*dict(entities), self._topic("state"), self._topic("ticket")]
        self._retain((each, "") for each in topics)

    def _obey(self, message: Message) -> None:
        """A ticket is spent even by a command that is refused, which could be replayed later."""
        word, _, ticket = message.text.strip().partition(" ")
        try:
            if not self._tickets.spend(ticket, message.at):
                raise HandgateError("its ticket is missing, used or old")
            if message.is_retained:
                raise HandgateError("it was sent to be retained")
            self._carry_out(word.lower(), message.at)
        except HandgateError as error:
            log.warning("an MQTT command was refused: %s", error)

    def _carry_out(self, word: str, at: float) -> None:
        folder = self._home.folder
        if word not in discovery.COMMANDS:
            raise HandgateError(f"a command is one of: {', '.join(discovery.COMMANDS)}")
        if word == "lockdown":
            now = SystemClock(self._home.journal.last_trusted_time()).stamp()
            self._home.journal.note(Act(self._by, now), Outcome.LOCKDOWN)
        elif suspended := ask(folder).suspended:
            raise HandgateError(f"entry is suspended: {suspended}")
        else:
            ask(folder, Request(asks="unlock", by=self._by, made_at=at))

    def _deliver(self, entry: Entry) -> bool:
        message = {"event_type": type_of(entry.record.outcome)} | message_of(self._home, entry)
        self._broker.publish(self._topic("event"), json.dumps(message))
        return True

    def _offer(self, ticket: str) -> None:
        self._retain([(self._topic("ticket"), ticket), *discovery.buttons(self._settings, ticket)])

    def _retain(self, texts: Iterable[tuple[str, str]]) -> None:
        for topic, text in texts:
            self._broker.publish(topic, text, retain=True)

    def _topic(self, leaf: str) -> str:
        return discovery.topic(self._settings, leaf)
