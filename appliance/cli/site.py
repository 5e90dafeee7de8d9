"""handgate site"""

import json
import os
import sys
from pathlib import Path

from appliance.access.door_groups import read_door
from appliance.cli import questions
from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.files.private import write_private
from appliance.links.addresses import read_authority
from appliance.links.settings import Remote
from appliance.links.site import administration, joining
from appliance.links.site.connection import NeedsPasswordError, connected
from appliance.links.site.kinds import SHARED_SETTINGS
from appliance.links.site.roster import roster_of
from appliance.links.site.session import site_session
from appliance.links.status import link_states
from appliance.store.home import Home, InUseError, is_linking, linking, open_home
from appliance.store.links import SITE
from appliance.store.vault import KEY_BYTES, Vault


def init(address: str, key_file: Path, authority: Path | None) -> None:
    if key_file.exists():
        raise HandgateError(f"{key_file} already exists: choose another --key-file")
    key = os.urandom(KEY_BYTES)
    with connected(_owner(address, authority)) as connection, connection.transaction():
        administration.create_site(connection, Vault(key))
        write_private(key_file, f"{key.hex()}\n".encode())
    say(
        f"The site is ready, and its key is in {key_file}. Keep that away from the database's"
        " server and its backups.",
        "Run `handgate site join` on each terminal, first on the one that has the people.",
    )


def join(folder: Path, address: str, name: str, key_file: Path, authority: Path | None) -> None:
    door, key = read_door(name), joining.read_key(key_file)
    with acting(folder, "") as (home, act):
        joining.join(home, _owner(address, authority), key, door, act)
        say(f"This terminal is in the site as {door}.")
        try:
            _catch_up(home)
        except InUseError:
            say("It is catching up: `handgate links list` shows how far it has to go.")
        else:
            groups = [x.name for x in home.doors.groups() if x.restricted and door in x.doors]
            say(f"This door is restricted by {', '.join(groups) or 'no door group'}.")
    say(
        f"These in config.toml are now the whole site's: {', '.join(sorted(SHARED_SETTINGS))}."
        " Restart a running terminal, so that it reads them."
    )


def revoke(address: str, name: str, authority: Path | None) -> None:
    with connected(_owner(address, authority)) as connection:
        administration.revoke_terminal(connection, door := read_door(name))
    say(f"Revoked {door}. It still has its copy of the people, and its door still opens for them.")


def sync(folder: Path) -> None:
    with open_home(folder) as home:
        joining.site_settings(home)
        if not is_linking(folder):
            _catch_up(home)
        elif fault := home.links.named(SITE).fault:
            raise HandgateError(f"`handgate links run` is trying, and is held up: {fault}")
        else:
            say("`handgate links run` is keeping this terminal in step.")


def status(folder: Path) -> None:
    with open_home(folder) as home:
        members, own = roster_of(home), home.doors.own()
        if _has_unsent(home):
            say("This terminal has events or changes still to send: see `handgate links list`.")
    for door, is_revoked, seen, news in members:
        when = seen.isoformat(timespec="seconds") if seen else None
        line = {"door": door, "is_this_one": door == own, "revoked": is_revoked, "seen": when}
        print(json.dumps(line | {"in_touch": bool(news)} | (news.model_dump() if news else {})))


def print_key(folder: Path) -> None:
    with open_home(folder) as home:
        print(joining.site_settings(home).key)


def leave(folder: Path, anyway: bool) -> None:
    with acting(folder, "") as (home, act):
        if not home.membership.standing():
            raise HandgateError("this terminal is in no site")
        if not anyway and _has_unsent(home):
            raise HandgateError(
                "it has events or changes that the site lacks: let it catch up, or give --anyway"
            )
        joining.leave(home, act)
    say(
        "This terminal goes on alone: a removal at another door no longer reaches it.",
        "Until it is revoked, the site waits for its punches.",
    )


def _catch_up(home: Home) -> None:
    settings = joining.site_settings(home)
    with linking(home.folder), site_session(home, settings) as session:
        session.finish()
    home.links.report(SITE, None)
    home.database.scrub()
    say(f"In step with the site. People: {home.people.counts()[0]:,}.")


def _has_unsent(home: Home) -> bool:
    is_waiting = any(each.waiting for each in link_states(home) if each.name == SITE)
    return is_waiting or bool(home.membership.unsent(1))


def _owner(address: str, authority: Path | None) -> Remote:
    """With a password from the keyboard, if the database turns out to want one."""
    owner = Remote(address=address, secret="", authority=read_authority(authority))
    try:
        with connected(owner):
            return owner
    except NeedsPasswordError:
        if not sys.stdin.isatty():
            raise
    password = questions.secret("The database owner's password", is_new=False)
    return owner.model_copy(update={"secret": password})
