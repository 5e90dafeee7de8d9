"""Puts a terminal into a site, and takes it out."""

import re
from collections.abc import Iterator
from pathlib import Path

from psycopg.conninfo import make_conninfo

from appliance.access.records import Act
from appliance.errors import HandgateError, listing
from appliance.files.text import read_text
from appliance.links.settings import Remote, SiteSettings, settings_of
from appliance.links.site.administration import add_terminal, revoke_terminal
from appliance.links.site.connection import connected, read_parts
from appliance.links.site.directory import BATCH, read_record
from appliance.links.site.kinds import NO_ROW, PEOPLE, RULES, People, kinds_of
from appliance.links.site.server import Server, identify, server_of
from appliance.store.home import Home
from appliance.store.links import SITE
from appliance.store.vault import KEY_BYTES, Vault


def read_key(path: Path) -> bytes:
    if not re.fullmatch(
        f"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", text := read_text(path, 1 << 20).strip()
    ):
        raise HandgateError(f"{path} is not a site's key, as `handgate site init` wrote it")
    return bytes.fromhex(text)


def site_settings(home: Home) -> SiteSettings:
    settings = settings_of(home.links.named(SITE)) if home.membership.standing() else None
    if not isinstance(settings, SiteSettings):
        raise HandgateError("this terminal is in no site: `handgate site join` adds it to one")
    return settings


def join(home: Home, owner: Remote, key: bytes, door: str, act: Act) -> None:
    """The owner's password is used here, and not kept."""
    with connected(owner) as connection:
        site, standing = identify(connection, Vault(key)), home.membership.standing()
        if standing and standing.id != site:
            raise HandgateError("this terminal is in another site: `handgate site leave` first")
        if standing and door != home.doors.own():
            raise HandgateError(
                f"this terminal is in the site as {home.doors.own()}: `handgate site leave` first"
            )
        role, password = add_terminal(connection, door)
        parts = read_parts(owner.address) | {"user": role}
        parts.pop("password", None)
        settings = SiteSettings(
            address=make_conninfo("", **parts),
            secret=password,
            authority=owner.authority,
            key=key.hex(),
        )
        try:
            with server_of(settings) as server:
                if not standing and (clashes := [*_clashes(home, server)]):
                    heading = "nothing was changed. Change or remove these here, and join again:"
                    raise HandgateError(listing(heading, clashes))
            with home.database.transaction():
                home.membership.begin(site, door)
                sent = home.links.named(SITE).cursor if standing else 0
                home.links.put(SITE, settings.model_dump(mode="json"), sent, act)
        except BaseException:
            revoke_terminal(connection, door)
            raise


def leave(home: Home, act: Act) -> None:
    with home.database.transaction():
        home.links.remove(SITE, act)
        home.membership.end()


def _clashes(home: Home, server: Server) -> Iterator[str]:
    """Between what a terminal had of its own and what the site has."""
    people = People(home, server.vault)
    kinds, last, after = kinds_of(home, people), server.head().records, 0
    while batch := server.records(after, last, BATCH, only_urgent=not home.people.counts()[0]):
        after = batch[-1].position
        for kind, name, state, *_ in (read_record(x.body) for x in batch if x.body):
            if kind == PEOPLE:
                rivals = () if state.grade else home.people.rivals(people.person(name, state))
                for detail, rival in rivals:
                    what = detail.replace("_", " ").replace("id", "ID")
                    yield f"ID {rival.id}: someone in the site has that {what}"
            elif kind == RULES:
                if (zone := state.fields["timezone"]) != home.settings.timezone:
                    yield f"timezone in config.toml: the site's is {zone}"
            elif kind != "holidays" and kinds[kind].read(name) not in (state, NO_ROW):
                yield f"{kind.replace('_', ' ')}: the site's {name} differs, or was removed"
