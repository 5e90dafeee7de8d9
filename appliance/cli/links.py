"""handgate links"""

import json
import re
from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from appliance.access.door_groups import read_door
from appliance.cli import questions
from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.errors import HandgateError, NotFoundError
from appliance.links.addresses import read_address, read_authority
from appliance.links.settings import FrappeSettings, LinkSettings, MqttSettings, WebhookSettings
from appliance.links.status import NOT_RUNNING, link_states
from appliance.office.lines import Lines
from appliance.office.selection import read_outcome, working_day
from appliance.store.home import Home, is_linking, open_home
from appliance.store.links import SITE

_UNLISTED = {"kind", "secret", "key", "authority", "revision"}


class Place(NamedTuple):
    """What every kind of link is given."""

    folder: Path
    name: str
    address: str
    authority: Path | None
    since: str | None = None


def mqtt(place: Place, device: str | None, discovery: str, commands: bool) -> None:
    parts = read_address(place.address, "mqtt")
    if not re.fullmatch(r"[\w-]{1,60}(/[\w-]{1,60}){0,4}", discovery):
        raise HandgateError("--discovery is a topic, such as homeassistant; or none")
    with open_home(place.folder) as home:
        old = _old(home, place, "mqtt").get("device") or home.doors.own()
        device = read_door(device or old or f"door-{home.vault.digest('device', b'').hex()[:6]}")
        if device != home.doors.own() and device in home.doors.names():
            raise HandgateError(f"{device} is another door: each needs a --device of its own")
    _put(
        place,
        MqttSettings,
        secret=_secret(f"The password of {parts.username}") if parts.username else "",
        device=device,
        discovery=None if discovery.lower() == "none" else discovery,
        commands=commands,
    )
    effect = "on: whoever can publish there can unlock this door" if commands else "off"
    say(f"Its topics start with handgate/{device}/. Commands are {effect}.")


def webhook(place: Place, outcomes: Sequence[str], renews: bool) -> None:
    from appliance.links.webhooks import new_secret

    _check_has_no_user(place)
    with open_home(place.folder) as home:
        secret = (not renews and _old(home, place, "webhook").get("secret")) or new_secret()
    _put(place, WebhookSettings, secret=secret, outcomes=[*map(read_outcome, outcomes)])
    print(secret)


def frappe(
    place: Place, field: str, payroll_ids: bool, shift_types: Sequence[str], location: str | None
) -> None:
    _check_has_no_user(place)
    if re.search(
        r"[?#]|/(app|api|desk)(/|$)",
        read_address(place.address, "http")._replace(netloc="").geturl(),
    ):
        raise HandgateError("give Frappe HR's address with nothing after its host")
    if not re.fullmatch("[a-z][a-z0-9_]{0,63}", field):
        raise HandgateError("--field is a field's name, such as employee_number")
    coordinates = _coordinates(location) if location else None
    if not re.fullmatch(r"\w+:\w+", secret := _secret("The API's KEY:SECRET"), re.ASCII):
        raise HandgateError("give the API's key and secret with a colon between them")
    _put(
        place,
        FrappeSettings,
        secret=secret,
        field=field,
        uses_payroll_ids=payroll_ids,
        shift_types=shift_types,
        location=coordinates,
    )


def show(folder: Path) -> None:
    with open_home(folder) as home:
        for state in link_states(home):
            settings = home.links.named(state.name).settings
            options = {name: value for name, value in settings.items() if name not in _UNLISTED}
            print(json.dumps(state._asdict() | {"options": options}))


def remove(folder: Path, name: str) -> None:
    if name.lower() == SITE:
        raise HandgateError("`handgate site leave` takes a terminal out of its site")
    with acting(folder, "") as (home, act):
        home.links.remove(name, act)
    say(f"Removed {name}.")


def show_parked(folder: Path) -> None:
    with open_home(folder) as home:
        lines = Lines(home)
        for link in home.links.all():
            for parked in home.links.parked(link.name):
                entry = home.journal.readable(parked.sequence)
                event = {"event": lines.of(entry, with_resemblance=True) if entry else None}
                print(json.dumps(parked._asdict() | event, ensure_ascii=False))


def retry(folder: Path, name: str, sequence: int | None) -> None:
    with open_home(folder) as home:
        say(f"To be sent again: {home.links.retry(name, sequence):,}.")


def dismiss(folder: Path, name: str, sequence: int | None) -> None:
    with acting(folder, "") as (home, act):
        say(f"Dismissed: {home.links.dismiss(name, sequence, act):,}.")


def _put(place: Place, kind: type[LinkSettings], **own: object) -> None:
    name, authority = place.name.lower(), read_authority(place.authority)
    if name == SITE or not re.fullmatch("[a-z0-9][a-z0-9-]{0,39}", name):
        raise HandgateError("a link's name is up to 40 letters, digits and dashes, and is not site")
    with acting(place.folder, "") as (home, act), home.database.transaction():
        old = _old(home, place, kind.model_fields["kind"].default)
        cursor = home.journal.newest()
        if place.since:
            since = datetime.combine(working_day(place.since), time(), home.timebook.workdays.zone)
            cursor = home.journal.before_first_since(since)
        elif old:
            cursor = home.links.named(name).cursor
        common = {"address": place.address.strip(), "authority": authority}
        home.links.put(name, kind.model_validate(common | own).model_dump(mode="json"), cursor, act)
    is_running = is_linking(place.folder)
    say(f"Saved the link {name}. `handgate links list` shows how it is doing.")
    say(*([] if is_running else [f"{NOT_RUNNING}."]))


def _old(home: Home, place: Place, kind: str) -> dict[str, Any]:
    try:
        old = home.links.named(place.name).settings
    except NotFoundError:
        return {}
    if old.get("kind", kind) != kind:
        raise HandgateError(f"{place.name} is a link of another kind: give another --name")
    return old


def _check_has_no_user(place: Place) -> None:
    if read_address(place.address, "http").username:
        raise HandgateError("leave the user out of the address")


def _coordinates(text: str) -> tuple[float, float]:
    number = r"\s*(-?[0-9]{1,3}(?:\.[0-9]+)?)\s*"
    found = re.fullmatch(f"{number},{number}", text)
    if not (found and abs(float(found[1])) <= 90 and abs(float(found[2])) <= 180):
        raise HandgateError("write --location as 51.5007,-0.1246")
    return float(found[1]), float(found[2])


def _secret(question: str) -> str:
    if not (text := questions.secret(question, is_new=False).strip()):
        raise HandgateError(f"{question} is needed, from the keyboard or standard input")
    return text
