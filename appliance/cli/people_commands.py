"""The commands for people: their names, options and help."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, NO_REASON, Home, Reason, Text, add_group, say
from appliance.files.dates import Order
from appliance.office.advice import Advice

Id = Annotated[str, typer.Argument(metavar="ID")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...")]
Name = Annotated[Text, typer.Option(help="In any script.")]
Level = Annotated[Text, typer.Option(help="user, supervisor, enroller or administrator.")]
Entry = Annotated[Text, typer.Option(help="hand, hand+pin or card+pin.")]
Hand = Annotated[Text, typer.Option(help="right or left.")]
Card = Annotated[Text, typer.Option(help="FACILITY:NUMBER, or none.")]
Pin = Annotated[
    bool, typer.Option("--pin", help="Ask for one, or for `none`; or read it from standard input.")
]
Threshold = Annotated[Text, typer.Option(help="80 to 110 percent of the site's.")]
Schedule = Annotated[Text, typer.Option(help="Its name, or always.")]
Day = Annotated[Text, typer.Option(help="A date, which is included; or none.")]
Holder = Annotated[int | None, typer.Option(min=1, help="Which, if several have had this ID.")]


class Form(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


app = typer.Typer()
people_app = add_group(app, "people", "Add, list, change, remove and import people.")


@people_app.command("list")
def list_people(
    home: Home = DEFAULT_HOME, form: Annotated[Form, typer.Option("--format")] = Form.TABLE
) -> None:
    """Print everyone."""
    from appliance.cli import people

    people.show(home, form)


@people_app.command("add", help="Add someone. Their hand is enrolled at the terminal.")
@people_app.command("set", help="Change someone's details.")
def describe_person(
    context: typer.Context,
    typed_id: Id,
    name: Name = None,
    level: Level = None,
    entry: Entry = None,
    hand: Hand = None,
    card: Card = None,
    pin: Pin = False,
    threshold: Threshold = None,
    schedule: Schedule = None,
    valid_from: Day = None,
    valid_until: Day = None,
    payroll_id: Annotated[Text, typer.Option(help="Theirs in ADP or Gusto, or none.")] = None,
    door_groups: Annotated[list[str] | None, typer.Option(help="Their names, or none.")] = None,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    from appliance.cli import people

    texts = {"name": name, "level": level, "entry": entry, "hand": hand, "card": card}
    texts |= {
        "threshold": threshold,
        "schedule": schedule,
        "door_groups": ",".join(door_groups or ()),
        "pin": people.ask_pin() if pin else None,
    }
    texts |= {"valid_from": valid_from, "valid_until": valid_until, "payroll_id": payroll_id}
    if context.info_name == "add":
        people.add(home, typed_id, texts, reason)
    else:
        people.change(home, [typed_id], texts, reason)


@people_app.command("disable", help="Keep people out, and keep their templates.")
@people_app.command("enable", help="Let them in again.")
def switch_people(
    context: typer.Context, ids: Ids, reason: Reason = NO_REASON, home: Home = DEFAULT_HOME
) -> None:
    from appliance.cli import people

    people.change(home, ids, {"enabled": str(context.info_name == "enable")}, reason)


@people_app.command("remove")
def remove_people(
    ids: Ids,
    forget: Annotated[bool, typer.Option("--forget", help="Erase the ID and name too.")] = False,
    paid: Annotated[bool, typer.Option("--paid", help="Their recent hours have been.")] = False,
    holder: Holder = None,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    """Remove people and destroy their templates. Their events stay."""
    from appliance.cli import people

    people.remove(home, ids, forget, paid, holder, reason)


@people_app.command()
def renumber(
    typed_id: Id, new_id: str, reason: Reason = NO_REASON, home: Home = DEFAULT_HOME
) -> None:
    """Give someone another ID. Their hand, events and hours go with them."""
    from appliance.cli import people

    people.renumber(home, typed_id, new_id, reason)


@people_app.command()
def set_payroll_id(
    typed_id: Id,
    payroll_id: str,
    holder: Holder = None,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    """Give someone their ID in ADP or Gusto, even after they have been removed."""
    from appliance.cli import people

    people.set_payroll_id(home, typed_id, holder, payroll_id, reason)


@people_app.command()
def withdraw(typed_id: Id, reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Record that someone has withdrawn their consent, and destroy their template."""
    from appliance.cli import people

    people.withdraw(home, typed_id, reason)


@people_app.command()
def export(
    typed_id: Id, holder: Holder = None, reason: Reason = NO_REASON, home: Home = DEFAULT_HOME
) -> None:
    """Print all that is held about someone, as JSON."""
    from appliance.cli import people

    people.export(home, typed_id, holder, reason)


@people_app.command()
def end_lockout(
    typed_id: Annotated[Text, typer.Argument(metavar="[ID]")] = None,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    """Let an ID try again at once; with none, a hand alone."""
    from appliance.cli import people

    people.end_lockout(home, typed_id, reason)


@people_app.command("import")
def import_people(
    file: Annotated[Path, typer.Argument(help="CSV or xlsx, with the columns id and name.")],
    dates: Annotated[Order | None, typer.Option(help="How to read 01/02/2030.")] = None,
    set_levels: Annotated[
        bool, typer.Option("--set-levels", help="Let it give authority.")
    ] = False,
    re_enable: Annotated[bool, typer.Option("--re-enable", help="Let it undo `disable`.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check it; change nothing.")] = False,
    reason: Reason = "imported",
    home: Home = DEFAULT_HOME,
) -> None:
    """Add or change everyone in a file, or nobody if any row is wrong."""
    from appliance.cli.acting import acting
    from appliance.office import people_import

    options = people_import.Options(dates, set_levels, re_enable, dry_run, Advice.SHELL)
    with acting(home, reason) as (opened, act):
        say(*people_import.take(opened, act, file, options))
