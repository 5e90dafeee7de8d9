"""The commands of time and attendance: their names, options and help."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, Home, Reason, Text, add_group, say
from appliance.files.dates import Order
from appliance.office.advice import Advice
from appliance.office.choices import Form, Occurrence, Span

First = Annotated[Text, typer.Option("--from", help="The first day.")]
Last = Annotated[Text, typer.Option("--to", help="The last day, included; by default, today.")]
PayPeriod = Annotated[
    Text, typer.Option("--period", help="A day in a pay period, or last. By default, this one.")
]
Only = Annotated[list[str] | None, typer.Option("--id", help="Only this person; may be repeated.")]
Numbers = Annotated[list[int], typer.Argument(metavar="NUMBER...", min=1, max=10**15)]
Job = Annotated[Text, typer.Option(help="A department's or job's code.")]
Day = Annotated[str, typer.Argument(metavar="DAY", help="A day in the period, or last.")]
DIRECTIONS = "in, out, break or transfer."


app = typer.Typer()
punches_app = add_group(app, "punches", "List, import, export and correct punches.")
leave_app = add_group(app, "leave", "Paid hours that were not punched.")
periods_app = add_group(app, "periods", "Approve a pay period, which locks its hours.")


@app.command()
def timesheet(
    first: First = None,
    last: Last = None,
    period: PayPeriod = None,
    ids: Only = None,
    form: Annotated[
        Form | None,
        typer.Option(
            "--format", case_sensitive=False, help="By default as --out ends, or a table."
        ),
    ] = None,
    out: Annotated[Text, typer.Option(help="A file, or a folder to name one in.")] = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Print each person's hours by day, or write payroll's import file."""
    from appliance.cli import timesheet

    timesheet.run(home, Span(first, last, period), ids or [], form, out)


@app.command()
def exceptions(
    first: First = None,
    last: Last = None,
    period: PayPeriod = None,
    ids: Only = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """List what must be reviewed before hours are final, with each remedy."""
    from appliance.cli import timesheet

    timesheet.list_exceptions(home, Span(first, last, period), ids or [])


@app.command()
def roll_call(
    at: Annotated[Text, typer.Option(help="A local date and time; by default, now.")] = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """List who is on site, by their punches."""
    from appliance.cli import roll_call

    roll_call.run(home, at)


@punches_app.command("list")
def list_punches(
    first: First = None,
    last: Last = None,
    period: PayPeriod = None,
    ids: Only = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Print each punch, leave and correction as a JSON line, with who made it, when and why."""
    from appliance.cli import punches

    punches.show(home, Span(first, last, period), ids or [])


@punches_app.command("import")
def import_punches(
    file: Annotated[
        Path, typer.Argument(help="CSV or xlsx with id, time and direction; or attlog.dat.")
    ],
    dates: Annotated[Order | None, typer.Option(help="How to read 01/02/2030.")] = None,
    repeated_hour: Annotated[
        Occurrence | None, typer.Option(help="Which is meant, on the night the clocks go back.")
    ] = None,
    state_column: Annotated[
        int | None, typer.Option(min=3, max=4, help="Where an attlog.dat has in and out.")
    ] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Name them, and import the rest.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check it; change nothing.")] = False,
    reason: Reason = "imported",
    home: Home = DEFAULT_HOME,
) -> None:
    """Add every punch in a file that is not here yet, or none if any row is wrong."""
    from appliance.cli.acting import acting
    from appliance.office import punches_import

    options = punches_import.Options(
        dates, repeated_hour, state_column, skip_bad_rows, dry_run, Advice.SHELL
    )
    with acting(home, reason) as (opened, act):
        say(*punches_import.take(opened, act, file, options))


@punches_app.command("export")
def export_punches(
    first: First = None,
    last: Last = None,
    period: PayPeriod = None,
    ids: Only = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Print the punches that count as a ZKTeco attlog.dat."""
    from appliance.cli import punches

    punches.export(home, Span(first, last, period), ids or [])


@punches_app.command("add")
def add_punch(
    typed_id: Annotated[str, typer.Argument(metavar="ID")],
    time: Annotated[str, typer.Argument(help='Local, such as "2030-12-24 17:00".')],
    direction: Annotated[str, typer.Argument(help=DIRECTIONS)],
    reason: Reason,
    job: Job = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Add a punch that was missed."""
    from appliance.cli import corrections

    corrections.add(home, typed_id, time, direction, job or "", reason)


@punches_app.command("change")
def change_punch(
    number: Annotated[int, typer.Argument(min=1, max=10**15)],
    reason: Reason,
    time: Annotated[Text, typer.Option(help="A date and time, or just a time.")] = None,
    direction: Annotated[Text, typer.Option(help=DIRECTIONS)] = None,
    job: Job = None,
    home: Home = DEFAULT_HOME,
) -> None:
    """Void a punch, and add another in its place."""
    from appliance.cli import corrections

    corrections.change(home, number, time, direction, job, reason)


@punches_app.command("void", help="Make punches count for nothing. They stay in the journal.")
@leave_app.command("void", help="Take leave back, by its number in `punches list`.")
def void(numbers: Numbers, reason: Reason, home: Home = DEFAULT_HOME) -> None:
    from appliance.cli import corrections

    corrections.void(home, numbers, reason)


@punches_app.command("approve")
def approve_punches(numbers: Numbers, reason: Reason, home: Home = DEFAULT_HOME) -> None:
    """Accept unverified punches, an untrusted clock's times, or the ends of over-long shifts."""
    from appliance.cli import corrections

    corrections.approve(home, numbers, reason)


@leave_app.command("add")
def add_leave(
    days: Annotated[list[str], typer.Argument(metavar="DATE...")],
    kind: Annotated[str, typer.Option(help="vacation, sick, holiday or back-pay.")],
    hours: Annotated[str, typer.Option(help="On each day, such as 7.5 or 7:30.")],
    reason: Reason,
    ids: Annotated[list[str] | None, typer.Option("--id", help="May be repeated.")] = None,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="Who is enabled, and valid on that day.")
    ] = False,
    home: Home = DEFAULT_HOME,
) -> None:
    """Add leave, a holiday's hours or back pay."""
    from appliance.cli import corrections

    corrections.add_leave(home, ids or [], everyone, days, kind, hours, reason)


@periods_app.command("list")
def list_periods(home: Home = DEFAULT_HOME) -> None:
    """Print each approved period as a JSON line."""
    from appliance.cli import periods

    periods.show(home)


@periods_app.command("approve")
def approve_period(
    day: Day,
    reason: Reason = "approved",
    home: Home = DEFAULT_HOME,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Give up an import that was interrupted.")
    ] = False,
) -> None:
    """Lock the hours of a period that has ended, and has no open exception."""
    from appliance.cli import periods

    periods.approve(home, day, reason, anyway)


@periods_app.command("reopen")
def reopen_period(day: Day, reason: Reason, home: Home = DEFAULT_HOME) -> None:
    """Let its hours change again."""
    from appliance.cli import periods

    periods.reopen(home, day, reason)
