"""The `handgate` command."""

import sys

import typer

from appliance.errors import HandgateError

app = typer.Typer(
    help="A hand-geometry door terminal.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except HandgateError as error:
        sys.exit(f"handgate: {error}")
