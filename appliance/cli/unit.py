"""The commands for a real unit: their names, options and help."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, Home, launch_vision

Word = str | None
PassphraseFile = Annotated[
    Path | None, typer.Option(help="Read the passphrase from this file, and do not ask.")
]

app = typer.Typer()


@app.command()
def setup(
    home: Home = DEFAULT_HOME,
    timezone: Annotated[Word, typer.Option(help="Of a new terminal; else the system's.")] = None,
    serves: Annotated[Word, typer.Option(help="door, clock (for punches) or both.")] = None,
    lock: Annotated[Word, typer.Option(help="strike, maglock, wiegand, osdp or none.")] = None,
    relay_on: Annotated[Word, typer.Option(help="high or low: what energises the relay.")] = None,
    keypad: Annotated[
        Word, typer.Option(help="matrix, usb, reader, or button for a household.")
    ] = None,
    card_format: Annotated[Word, typer.Option(help="To a panel: 26, 34 or 37 bits.")] = None,
    facility: Annotated[Word, typer.Option(help="To a panel: its code, or none.")] = None,
    switches: Annotated[Word, typer.Option(help="Any of exit,contact,tamper; or none.")] = None,
    reader: Annotated[Word, typer.Option(help="none, cards, or with keys 4-bit or 8-bit.")] = None,
    display: Annotated[Word, typer.Option(help="none, ssd1306 or sh1106.")] = None,
    camera: Annotated[Word, typer.Option(help="pi or usb.")] = None,
    mains: Annotated[Word, typer.Option(help="50 or 60 Hz, so that lights do not flicker.")] = None,
    desk: Annotated[
        bool, typer.Option("--desk", help="Only a USB camera, and this keyboard and screen.")
    ] = False,
) -> None:
    """Say what is wired to this unit, and make its terminal if it has none."""
    from appliance.cli import setup, setup_parts

    parts = (lock, relay_on, keypad, display, card_format, facility, switches, reader)
    setup.run(home, setup_parts.Answers(timezone, serves, camera, mains, *parts), desk)


@app.command()
def calibrate(
    home: Home = DEFAULT_HOME,
    width: Annotated[float | None, typer.Option(help="Of the printed chequer, in mm.")] = None,
    height: Annotated[float | None, typer.Option(help="Of the printed chequer, in mm.")] = None,
    thickness: Annotated[float | None, typer.Option(help="Of the target, in mm.")] = None,
    mirror: Annotated[bool, typer.Option(help="Whether the unit has one.")] = True,
) -> None:
    """Measure this unit's camera, board, mirror and light, step by step, and write its rig."""
    from appliance.cli import calibrate

    calibrate.run(home, (width, height), thickness, mirror)


@app.command()
def run(home: Home = DEFAULT_HOME) -> None:
    """Run the terminal on its real hardware. An installed unit does this under systemd."""
    launched = launch_vision()
    from appliance.daemon import service

    service.serve(home, launched)


@app.command()
def lock(home: Home = DEFAULT_HOME) -> None:
    """Switch the relay and every other output off, after a terminal has died."""
    from appliance.daemon import service

    service.lock(home)


@app.command()
def doctor(
    home: Home = DEFAULT_HOME,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line a check.")] = False,
) -> None:
    """Check this unit, and say how to mend what fails. Opens no door."""
    from appliance.cli import doctor

    doctor.run(home, as_json)


@app.command()
def confirm_clock(home: Home = DEFAULT_HOME) -> None:
    """Say that the clock is right, although it is far from the last event's time."""
    from appliance.cli import clock

    clock.confirm(home)


@app.command()
def backup(file: Path, home: Home = DEFAULT_HOME, passphrase_file: PassphraseFile = None) -> None:
    """Write a terminal's people, journal and settings to one encrypted file."""
    from appliance.cli import backup

    backup.back_up(home, file, passphrase_file)


@app.command()
def restore(
    file: Path,
    home: Home = DEFAULT_HOME,
    passphrase_file: PassphraseFile = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Even if people are enrolled here.")
    ] = False,
) -> None:
    """Put a backup on this unit, which keeps its own wiring and calibration."""
    from appliance.cli import backup

    backup.restore(home, file, passphrase_file, replace)
