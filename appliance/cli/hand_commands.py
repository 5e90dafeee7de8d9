"""The commands that measure and match hands with no door: their names, options and help."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, Home, launch_vision

Rig = Annotated[Path, typer.Option(help="The rig's TOML file.")]

app = typer.Typer()


@app.command()
def measure(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")],
    rig: Rig,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line an image.")] = False,
    draw: Annotated[
        Path | None, typer.Option(help="Draw each fit and its axes into this folder.")
    ] = None,
) -> None:
    """Measure photographs of hands, in millimetres."""
    from appliance.cli import measure

    measure.run(rig, images, as_json, draw)


@app.command()
def score(
    trials: Annotated[Path, typer.Argument(help="A CSV file with the columns template and probe.")],
    rig: Rig,
) -> None:
    """Compare photographs; write each trial back with its distance and decision."""
    from appliance.cli import score

    score.run(rig, trials)


@app.command()
def replay(
    enrol: Annotated[str, typer.Argument(help="Photographs of one hand, joined by |.")],
    probes: Annotated[list[str], typer.Argument(metavar="PROBE...")],
    rig: Rig,
) -> None:
    """Enrol photographs on a scratch terminal, then present each probe under that ID."""
    launched = launch_vision()
    from appliance.cli import replay

    replay.run(rig, enrol, probes, launched)


@app.command()
def identify(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")], home: Home = DEFAULT_HOME
) -> None:
    """Say whose hand each photograph shows, among a terminal's people. Opens no door."""
    from appliance.cli import identify

    identify.run(home, images)


@app.command()
def refit(
    home: Home = DEFAULT_HOME,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the bundled ones.")] = False,
) -> None:
    """Fit the weights and the threshold to a terminal's own people."""
    from appliance.cli import refit

    refit.refit(home, undo)


@app.command()
def false_accepts(home: Home = DEFAULT_HOME) -> None:
    """Estimate how often a terminal lets one of its people in under another's ID."""
    from appliance.cli import refit

    refit.false_accepts(home)
