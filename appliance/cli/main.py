"""The `handgate` command. The modules that it imports declare commands; the others do the work."""

import atexit
import gc
import logging
import os
import sys
from typing import Annotated

import typer

from appliance.cli import (
    calendar_commands,
    console_commands,
    door_commands,
    hand_commands,
    journal_commands,
    lab,
    people_commands,
    site_commands,
    time_commands,
    trial_commands,
    unit,
)
from appliance.cli.common import say
from appliance.cli.endings import end_by_unwinding
from appliance.errors import HandgateError, SetUpError

NOT_SET_UP = os.EX_CONFIG  # the unit is not restarted after this status

app = typer.Typer(
    help="A hand-geometry door terminal.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("handgate"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


_SECTIONS = {
    "Getting started": (trial_commands,),
    "The unit": (unit, console_commands),
    "People and the door": (people_commands, calendar_commands, door_commands, journal_commands),
    "Time and attendance": (time_commands,),
    "Other doors and systems": (site_commands,),
    "Measuring and matching": (hand_commands, lab),
}
for title, modules in _SECTIONS.items():
    for module in modules:
        for each in (*module.app.registered_commands, *module.app.registered_groups):
            each.rich_help_panel = title
        app.add_typer(module.app)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small: threads only spin
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every package's metadata
    atexit.register(gc.freeze)  # or Python ends by collecting all of the libraries' objects
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    logging.basicConfig(format="handgate: %(message)s")
    end_by_unwinding()
    try:
        app()
    except SetUpError as error:
        say(f"handgate: {error}")
        sys.exit(NOT_SET_UP)
    except (HandgateError, OSError) as error:
        sys.exit(f"handgate: {error}")
