"""What every command shares."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import HandgateError

if TYPE_CHECKING:
    from appliance.hardware.vision_launch import Launch

DEFAULT_HOME = Path("/var/lib/handgate")
NO_REASON = "none given"


def _readable(folder: Path) -> Path:
    if folder.exists() and not os.access(folder, os.R_OK):
        raise HandgateError(f"only its owner can read {folder}: put sudo before the command")
    return folder


Text = str | None
Home = Annotated[
    Path,
    typer.Option(
        envvar="HANDGATE_HOME", readable=False, callback=_readable, help="The terminal's folder."
    ),
]
Reason = Annotated[str, typer.Option(help="Why, for the journal. Name nobody in it.")]


def add_group(app: typer.Typer, name: str, summary: str) -> typer.Typer:
    app.add_typer(group := typer.Typer(help=summary, no_args_is_help=True), name=name)
    return group


def launch_vision() -> "Launch":
    from appliance.hardware.vision_launch import launch

    return launch(first=True)


def say(*messages: str) -> None:
    """Progress and remarks go to standard error; standard output is for data."""
    for message in messages:
        print(message, file=sys.stderr, flush=True)
