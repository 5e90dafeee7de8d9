"""Puts a terminal into a site, and takes it out."""

import re
from pathlib import Path

from psycopg.conninfo import make_conninfo

from appliance.access.records import Act
from appliance.errors import HandgateError, listing
from appliance.files.text import read_bytes
from appliance.links.settings import Remote, SiteSettings, settings_of
from appliance.links.site.administration import add_terminal, withdraw_terminal
from appliance.links.site.clashes import clashes
from appliance.links.site.connection import connected, read_parts
from appliance.links.site.server import identify, server_of
from appliance.store.home import Home
from appliance.store.links import SITE
from appliance.store.vault import KEY_BYTES, Vault


def read_key(path: Path) -> bytes:
    if not path.exists():
        raise HandgateError(
            f"{path} is missing: copy the file that `handgate site init` wrote, or give --key-file"
        )
    if not (
        found := re.search(
            rb"\A\W*([0-9a-fA-F]{%d})\s*\Z" % (2 * KEY_BYTES), read_bytes(path, 1 << 20)
        )
    ):
        raise HandgateError(f"{path} is not a site's key, as `handgate site init` wrote it")
    return bytes.fromhex(found[1].decode())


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
                if not standing and (found := [*clashes(home, server, door)]):
                    heading = "nothing was changed. Settle these, and join again:"
                    raise HandgateError(listing(heading, found))
            with home.database.transaction():
                home.membership.begin(site, door)
                sent = home.links.named(SITE).cursor if standing else 0
                home.links.put(SITE, settings.model_dump(mode="json"), sent, act)
        except BaseException:
            withdraw_terminal(connection, role)
            raise


def leave(home: Home, act: Act) -> None:
    with home.database.transaction():
        home.links.remove(SITE, act)
        home.membership.end()
