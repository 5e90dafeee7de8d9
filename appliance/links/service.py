"""Runs each link in a thread of its own, so that one that is down holds up no other."""

import logging
import random
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Protocol

from appliance.access.settings import Settings
from appliance.errors import HandgateError
from appliance.links.settings import (
    FrappeSettings,
    MqttSettings,
    SiteSettings,
    WebhookSettings,
    settings_of,
)
from appliance.store.home import Home, linking, open_home
from appliance.store.links import SITE, Link

POLL_SECONDS = 0.4  # a removal waits for this twice
WATCH_SECONDS = 0.5  # for a change of settings
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS, LONGEST_FOR_THE_SITE = 300.0, 10.0
STOP_SECONDS = 3.0
# For what uses no setting: a slip in config.toml must hold up no removal from the site.
_ANY_SETTINGS = Settings(timezone="UTC")

log = logging.getLogger(__name__)


class Session(Protocol):
    def turn(self) -> bool:
        """Whether more is waiting."""


def serve(folder: Path, stop: Event) -> None:
    with open_home(folder, _ANY_SETTINGS) as home, linking(folder), _workers() as workers:
        while True:
            wanted = {each.name: each for each in home.links.all()}
            for name, worker in list(workers.items()):
                if name not in wanted or wanted[name].settings != worker.link.settings:
                    worker.stop.set()
                if not worker.is_alive():
                    del workers[name]
            for name in wanted.keys() - workers.keys():
                workers[name] = Worker(folder, wanted[name])
                workers[name].start()
            if stop.wait(WATCH_SECONDS):
                return


def wait_after(failures: int, longest: float) -> float:
    """Doubling; and uneven, or a site's terminals would all come back at once."""
    return min(FIRST_WAIT_SECONDS * 2.0 ** min(failures - 1, 20), longest) * random.uniform(0.5, 1)


class Worker(Thread):
    def __init__(self, folder: Path, link: Link) -> None:
        super().__init__(name=link.name, daemon=True)
        self.link, self.stop, self._folder, self._failures = link, Event(), folder, 0

    def run(self) -> None:
        try:
            with open_home(self._folder, _ANY_SETTINGS if self.name == SITE else None) as home:
                while not self.stop.is_set():
                    self._connect(home)
        except HandgateError as error:
            log.error("%s: %s", self.name, error)
            self.stop.wait(LONGEST_FOR_THE_SITE)

    def _connect(self, home: Home) -> None:
        try:
            with _session(home, self.link) as session:
                while not self.stop.is_set():
                    has_more, self._failures = session.turn(), 0
                    self._report(home, None)
                    self.stop.wait(0 if has_more else POLL_SECONDS)
        except Exception as error:  # whatever it was, the other links must go on
            if not isinstance(error, HandgateError | OSError):
                log.exception("%s", self.name)
            self._report(home, str(error) or type(error).__name__)
            self._failures += 1
            longest = LONGEST_FOR_THE_SITE if self.name == SITE else LONGEST_WAIT_SECONDS
            self.stop.wait(wait_after(self._failures, longest))

    def _report(self, home: Home, fault: str | None) -> None:
        with suppress(HandgateError):  # the link has been removed, or the disk is full
            is_current = home.links.named(self.name).settings == self.link.settings
            if is_current and home.links.report(self.name, fault) and fault:
                log.error("%s: %s", self.name, fault)


@contextmanager
def _workers() -> Iterator[dict[str, Worker]]:
    workers: dict[str, Worker] = {}
    try:
        yield workers
    finally:
        deadline = time.monotonic() + STOP_SECONDS
        for worker in workers.values():
            worker.stop.set()
        for worker in workers.values():
            worker.join(max(deadline - time.monotonic(), 0))


def _session(home: Home, link: Link) -> AbstractContextManager[Session]:
    """Each library is loaded only if a link needs it."""
    match settings := settings_of(link):
        case SiteSettings():
            from appliance.links.site.session import site_session

            return site_session(home, settings)
        case WebhookSettings():
            from appliance.links.webhooks import webhook_session

            return webhook_session(home, link.name, settings)
        case FrappeSettings():
            from appliance.links.frappe import frappe_session

            return frappe_session(home, link.name, settings)
        case MqttSettings():
            from appliance.links.mqtt import mqtt_session

            return mqtt_session(home, link.name, settings)
