"""The commands for the door, its reader and its panel: their names, options and help."""

from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, NO_REASON, Home, Reason, add_group

app = typer.Typer()
door_app = add_group(app, "door", "See the door's state, unlock it, or lock it down.")
wiegand_app = add_group(app, "wiegand", "Read a card reader's frames.")
osdp_app = add_group(app, "osdp", "The key of the secure channel to an access panel.")


@door_app.command()
def status(home: Home = DEFAULT_HOME) -> None:
    """Print the door's state as a JSON line."""
    from appliance.cli import door

    door.status(home)


@door_app.command()
def unlock(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Unlock the door once, as for a hand."""
    from appliance.cli import door

    door.unlock(home, reason)


@door_app.command()
def lockdown(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Lock the door now, and admit only administrators."""
    from appliance.cli import door

    door.lock_down(home, reason)


@door_app.command()
def clear(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """End a lockdown, and accept that the case was opened."""
    from appliance.cli import door

    door.clear(home, reason)


@wiegand_app.command()
def decode(
    bits: Annotated[str, typer.Argument(help="The frame's 0s and 1s, in the order sent.")],
    facility: Annotated[bool, typer.Option(help="Whether its format has a facility code.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON.")] = False,
) -> None:
    """Print a frame's format, facility code and card number."""
    from appliance.cli import wiegand

    wiegand.decode(bits, facility, as_json)


@wiegand_app.command()
def monitor(home: Home = DEFAULT_HOME) -> None:
    """Print each frame that the card reader sends, and why any was dropped."""
    from appliance.cli import wiegand

    wiegand.monitor(home)


@osdp_app.command()
def key(
    new: Annotated[bool, typer.Option("--new", help="Make another first.")] = False,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    """Print the key, to type into the panel."""
    from appliance.cli import door

    door.panel_key(home, new, reason)


@osdp_app.command()
def pair(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Forget the key, and let the panel set one."""
    from appliance.cli import door

    door.set_panel_key(home, None, reason)


@app.command()
def recover(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Let the button inside the case enrol an administrator, once."""
    from appliance.cli import door

    door.recover(home, reason)
