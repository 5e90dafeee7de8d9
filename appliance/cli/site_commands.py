"""The commands for a site and for links to other systems: their names, options and help."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, NO_REASON, Home, Reason, add_group

Database = Annotated[str, typer.Argument(help="postgresql://OWNER@HOST/DATABASE")]
KeyFile = Annotated[Path, typer.Option(help="The file of the site's key.")]
Authority = Annotated[
    Path | None, typer.Option("--ca", help="The certificate of your own authority, as PEM.")
]
Name = Annotated[str, typer.Option(help="The link's. Giving one again changes that link.")]
Since = Annotated[
    str | None, typer.Option("--from", help="Start with that day's events, and not from now.")
]
Unused = Annotated[Path | None, typer.Option(hidden=True)]  # so that all of `site` takes --home
Number = Annotated[int | None, typer.Argument(min=1, max=10**15, help="By default, all.")]

app = typer.Typer()
site_app = add_group(app, "site", "Share people and events between doors, through PostgreSQL.")
groups_app = add_group(app, "door-groups", "Say who may use which of a site's doors.")
links_app = add_group(app, "links", "Deliver events to MQTT, webhooks and Frappe HR.")


@site_app.command()
def init(
    address: Database,
    key_file: KeyFile = Path("site.key"),
    authority: Authority = None,
    home: Unused = None,
) -> None:
    """Prepare an empty database, and write the site's key to a new file."""
    from appliance.cli import site

    site.init(address, key_file, authority)


@site_app.command()
def join(
    address: Database,
    name: Annotated[str, typer.Option(help="This door's, such as front.")],
    key_file: KeyFile = Path("site.key"),
    authority: Authority = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Add this terminal, with credentials of its own. The owner's are not kept."""
    from appliance.cli import site

    site.join(home, address, name, key_file, authority)


@site_app.command()
def revoke(
    address: Database,
    name: Annotated[str, typer.Option(help="The door's.")],
    authority: Authority = None,
    home: Unused = None,
) -> None:
    """Shut a terminal out of the database at once. Its events stay."""
    from appliance.cli import site

    site.revoke(address, name, authority)


@site_app.command()
def status(home: Home = DEFAULT_HOME) -> None:
    """Print each door as a JSON line."""
    from appliance.cli import site

    site.status(home)


@site_app.command()
def sync(home: Home = DEFAULT_HOME) -> None:
    """Catch up once, where `handgate links run` is not doing it all the time."""
    from appliance.cli import site

    site.sync(home)


@site_app.command()
def key(home: Home = DEFAULT_HOME) -> None:
    """Print the site's key, for joining another terminal."""
    from appliance.cli import site

    site.print_key(home)


@site_app.command()
def leave(
    anyway: Annotated[bool, typer.Option("--anyway", help="Even with things unsent.")] = False,
    home: Home = DEFAULT_HOME,
) -> None:
    """Go on alone, with the people and events that this terminal has."""
    from appliance.cli import site

    site.leave(home, anyway)


@groups_app.command("list")
def list_groups(home: Home = DEFAULT_HOME) -> None:
    """Print each as a JSON line."""
    from appliance.cli import door_groups

    door_groups.show(home)


@groups_app.command("set")
def set_group(
    name: str,
    doors: Annotated[list[str], typer.Argument(metavar="DOOR...")],
    restricted: Annotated[
        bool | None,
        typer.Option("--restricted/--ordinary", help="Whether others are kept out of its doors."),
    ] = None,
    ahead: Annotated[bool, typer.Option("--ahead", help="A door is yet to join.")] = False,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    """Make a door group, or replace its doors."""
    from appliance.cli import door_groups

    door_groups.set_group(home, name, doors, restricted, ahead, reason)


@groups_app.command("remove")
def remove_group(name: str, reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Remove a door group that nobody has."""
    from appliance.cli import door_groups

    door_groups.remove(home, name, reason)


@links_app.command()
def run(home: Home = DEFAULT_HOME) -> None:
    """Keep up the site and every link. An installed unit does this under systemd."""
    from threading import Event

    from appliance.links import service

    service.serve(home, Event())


@links_app.command("list")
def list_links(home: Home = DEFAULT_HOME) -> None:
    """Print how each is doing, as a JSON line."""
    from appliance.cli import links

    links.show(home)


@links_app.command()
def mqtt(
    address: Annotated[str, typer.Argument(help="mqtts://USER@HOST; the password is asked for.")],
    device: Annotated[str | None, typer.Option(help="Its name in topics.")] = None,
    discovery: Annotated[
        str, typer.Option(help="Home Assistant's prefix, or none.")
    ] = "homeassistant",
    commands: Annotated[
        bool, typer.Option("--commands", help="Let the broker unlock and lock down.")
    ] = False,
    name: Name = "mqtt",
    authority: Authority = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Publish this door's state and events."""
    from appliance.cli import links

    links.mqtt(links.Place(home, name, address, authority), device, discovery, commands)


@links_app.command()
def webhook(
    address: Annotated[str, typer.Argument(help="https://HOST/PATH")],
    outcomes: Annotated[list[str] | None, typer.Option("--outcome", help="Only these.")] = None,
    new_secret: Annotated[bool, typer.Option("--new-secret", help="Replace the old.")] = False,
    since: Since = None,
    name: Name = "webhook",
    authority: Authority = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Post each event, signed. It prints the secret."""
    from appliance.cli import links

    links.webhook(links.Place(home, name, address, authority, since), outcomes or [], new_secret)


@links_app.command()
def frappe(
    address: Annotated[str, typer.Argument(help="https://HOST; KEY:SECRET is asked for.")],
    field: Annotated[str, typer.Option(help="The Employee's, to match.")] = "attendance_device_id",
    payroll_ids: Annotated[bool, typer.Option("--payroll-ids", help="In place of IDs.")] = False,
    shift_types: Annotated[
        list[str] | None, typer.Option("--shift-type", help="Keep its last sync up to date.")
    ] = None,
    location: Annotated[str | None, typer.Option(help="LATITUDE,LONGITUDE")] = None,
    since: Since = None,
    name: Name = "frappe",
    authority: Authority = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Push punches to Frappe HR as check-ins."""
    from appliance.cli import links

    place = links.Place(home, name, address, authority, since)
    links.frappe(place, field, payroll_ids, shift_types or [], location)


@links_app.command("remove")
def remove_link(name: str, home: Home = DEFAULT_HOME) -> None:
    """Remove a link, with whatever it has parked."""
    from appliance.cli import links

    links.remove(home, name)


@links_app.command()
def parked(home: Home = DEFAULT_HOME) -> None:
    """Print each event that was refused for good, as a JSON line."""
    from appliance.cli import links

    links.show_parked(home)


@links_app.command("retry", help="Send what a link has parked again.")
@links_app.command("dismiss", help="Give up on what a link has parked.")
def settle_parked(
    context: typer.Context, name: str, sequence: Number = None, home: Home = DEFAULT_HOME
) -> None:
    from appliance.cli import links

    (links.retry if context.info_name == "retry" else links.dismiss)(home, name, sequence)
