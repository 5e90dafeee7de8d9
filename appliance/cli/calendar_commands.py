"""The commands for schedules and holidays: their names, options and help."""

from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, NO_REASON, Home, Reason, add_group

Days = Annotated[list[str], typer.Argument(metavar="DATE...")]

app = typer.Typer()
schedules_app = add_group(
    app, "schedules", "Weekly hours for people, the unlocked door and the bell."
)
holidays_app = add_group(app, "holidays", "Days on which only a schedule's holiday hours apply.")


@schedules_app.command("list")
def list_schedules(home: Home = DEFAULT_HOME) -> None:
    """Print each as a JSON line."""
    from appliance.cli import calendar

    calendar.list_schedules(home)


@schedules_app.command("set")
def set_schedule(
    name: str,
    hours: Annotated[str, typer.Argument(help='Such as "Mon-Fri 08:00-18:00, Hol 10:00-12:00".')],
    unlocks: Annotated[
        bool, typer.Option("--unlocks", help="The door stands unlocked, from the first person in.")
    ] = False,
    rings: Annotated[
        bool, typer.Option("--rings", help="The shift bell marks each start and end.")
    ] = False,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    """Make a schedule, or replace it."""
    from appliance.cli import calendar

    calendar.set_schedule(home, name, hours, unlocks, rings, reason)


@schedules_app.command("remove")
def remove_schedule(name: str, reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Remove a schedule that nobody has."""
    from appliance.cli import calendar

    calendar.remove_schedule(home, name, reason)


@holidays_app.command("list")
def list_holidays(home: Home = DEFAULT_HOME) -> None:
    """Print each as a JSON line."""
    from appliance.cli import calendar

    calendar.list_holidays(home)


@holidays_app.command("add")
def add_holidays(
    days: Days, name: str = "", reason: Reason = NO_REASON, home: Home = DEFAULT_HOME
) -> None:
    """Make these days holidays."""
    from appliance.cli import calendar

    calendar.set_holidays(home, days, name, reason)


@holidays_app.command("remove")
def remove_holidays(days: Days, reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Make them ordinary days again."""
    from appliance.cli import calendar

    calendar.set_holidays(home, days, None, reason)
