"""The `handgate` command: its names, options and help. The work is in the modules beside it."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli import admin, console_commands, lab, site_commands, timekeeping, unit
from appliance.cli.common import DEFAULT_HOME, Home, launch_vision, say
from appliance.cli.endings import end_by_unwinding
from appliance.errors import HandgateError, SetUpError

NOT_SET_UP = os.EX_CONFIG  # the unit is not restarted after this status

Rig = Annotated[Path, typer.Option(help="The rig's TOML file.")]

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


@app.command()
def demo(
    headless: Annotated[
        bool, typer.Option("--headless", help="With no browser: enrol, accept, reject and end.")
    ] = False,
    empty: Annotated[bool, typer.Option("--empty", help="As new, with no sample site.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="By default, any that is free.")] = 0,
) -> None:
    """Open the console beside a simulated terminal, with sample people and punches."""
    launched = launch_vision()
    from appliance.cli import demo

    if headless:
        demo.run_script(launched)
    else:
        demo.play(port, empty, launched)


@app.command()
def init(
    timezone: Annotated[str, typer.Option(help="An IANA zone, such as Europe/London.")],
    home: Home = DEFAULT_HOME,
    rig: Annotated[
        Path | None, typer.Option(help="A rig file, in place of the reference rig.")
    ] = None,
    household: Annotated[
        bool, typer.Option("--household", help="With one button, and no keypad.")
    ] = False,
    serves: Annotated[
        str, typer.Option(help="As a door, a time clock or both.", metavar="door|clock|both")
    ] = "door",
) -> None:
    """Make a new, empty terminal."""
    from appliance.cli import homes

    homes.init(home, homes.settings_for(timezone, household, serves), rig)


@app.command()
def simulate(home: Home = DEFAULT_HOME) -> None:
    """Run a terminal on simulated hardware, worked by lines of standard input."""
    launched = launch_vision()
    from appliance.cli import simulate

    simulate.run(home, launched)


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


@app.command()
def bench(
    people: Annotated[int, typer.Option(min=1, max=200_000, help="How many to enrol.")] = 1000,
    scratch: Annotated[
        Path, typer.Option(help="A folder on the terminal's own disk, for a scratch terminal.")
    ] = Path("/var/tmp"),
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON.")] = False,
) -> None:
    """Time this machine on a rendered hand. Touches no pin, camera or stored terminal."""
    from appliance.cli import speed

    speed.bench(people, scratch, as_json)


@app.command(hidden=True)
def bench_door() -> None:
    """The terminal that `bench` times: a command, so that it starts as the real one does."""
    launched = launch_vision()
    from appliance.speed import visits

    visits.answer_trial(launched)


@app.command("compile")
def compile_kernels() -> None:
    """Compile vision for this machine now, so that no start has to."""
    from appliance.cli import speed

    speed.compile_kernels()


app.add_typer(admin.app)
app.add_typer(timekeeping.app)
app.add_typer(unit.app)
app.add_typer(console_commands.app)
app.add_typer(site_commands.app)
app.add_typer(lab.app)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small: threads only spin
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
