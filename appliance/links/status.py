"""How each link is doing, for the shell, the console and the doctor. It uses no network."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from appliance.errors import HandgateError
from appliance.links.settings import SiteSettings, settings_of
from appliance.store.home import Home, is_linking
from appliance.store.links import Link

MOST_COUNTED = 1000
LAGGING_SECONDS = 600
NOT_RUNNING = "`handgate links run` is not running: `sudo systemctl start handgate-links`"


class LinkState(NamedTuple):
    name: str
    kind: str
    host: str  # alone: the rest of a webhook's address may be a secret
    waiting: int  # up to MOST_COUNTED
    parked: int
    fault: str | None


def link_states(home: Home) -> list[LinkState]:
    links = home.links.all()
    stopped = NOT_RUNNING if links and not is_linking(home.folder) else None
    return [_state(home, each, stopped) for each in links]


def troubles(home: Home) -> Iterator[tuple[bool, str]]:
    """Each with whether it has stopped a link."""
    for name, _, _, _, parked, fault in link_states(home):
        if fault:
            yield True, f"the link {name} is down: {fault}"
        if parked:
            yield False, f"the link {name} has parked what was refused ({parked:,})"
    site = home.membership.standing()
    if site and site.laggard and site.heard - site.complete_until > LAGGING_SECONDS:
        since = home.timebook.workdays.local(site.complete_until)
        yield False, f"the door {site.laggard} has been out of touch since {since:%Y-%m-%d %H:%M}"


def _state(home: Home, link: Link, stopped: str | None) -> LinkState:
    parked = home.links.count_parked(link.name)
    try:
        settings = settings_of(link)
    except HandgateError as error:
        return LinkState(link.name, "", "", 0, parked, str(error))
    waiting = len(home.journal.numbers_after(link.cursor, MOST_COUNTED, settings.wanted))
    is_site = isinstance(settings, SiteSettings)
    host = (
        re.findall(r"host=(\S+)", settings.address)[0]
        if is_site
        else urlsplit(settings.address).hostname
    )
    return LinkState(link.name, settings.kind, host or "", waiting, parked, stopped or link.fault)
