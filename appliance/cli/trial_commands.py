"""The commands that need no hardware to run a terminal: their names, options and help."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, Home, launch_vision

app = typer.Typer()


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
