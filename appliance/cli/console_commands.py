"""The commands of the web console: their names, options and help."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, Home, add_group

Port = Annotated[int | None, typer.Option(min=1024, max=65_535, help="To listen on, from now.")]


class Setting(StrEnum):
    ON = "on"
    OFF = "off"


app = typer.Typer()
console_app = add_group(app, "console", "Run the web console, and say who can reach it.")


@console_app.command()
def run(
    home: Home = DEFAULT_HOME,
    port: Annotated[
        int | None, typer.Option(min=0, max=65_535, help="For this run; 0 for any.")
    ] = None,
) -> None:
    """Serve the console and its API. An installed unit does this under systemd."""
    from appliance.cli import console_service

    console_service.run(home, port)


@console_app.command()
def code(home: Home = DEFAULT_HOME) -> None:
    """Print a code for the first account, or for choosing the backups' passphrase."""
    from appliance.cli import console

    console.print_code(home)


@console_app.command("open")
def open_to_the_network(
    home: Home = DEFAULT_HOME,
    port: Port = None,
    names: Annotated[
        list[str] | None, typer.Option("--name", help="Another name or address that it has.")
    ] = None,
    certificate: Annotated[Path | None, typer.Option(help="Your own, as PEM.")] = None,
    key: Annotated[Path | None, typer.Option(help="That certificate's.")] = None,
) -> None:
    """Let the network reach the console, with TLS."""
    from appliance.cli import console

    console.open_to_the_network(home, port, names or [], certificate, key)


@console_app.command()
def close(home: Home = DEFAULT_HOME, port: Port = None) -> None:
    """Let only this machine reach it."""
    from appliance.cli import console

    console.close(home, port)


@console_app.command()
def remote_unlock(
    setting: Annotated[Setting, typer.Argument(case_sensitive=False)], home: Home = DEFAULT_HOME
) -> None:
    """Say whether the console and the API may unlock the door."""
    from appliance.cli import console

    console.allow_unlocking(home, setting is Setting.ON)


@console_app.command()
def password(name: str, home: Home = DEFAULT_HOME) -> None:
    """Give an account a new password, which is asked for, or read from standard input."""
    from appliance.cli import console

    console.set_password(home, name)
