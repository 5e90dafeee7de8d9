"""The commands that administer people and the door: their names, options and help."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, Home, Reason, add_group, say
from appliance.files.dates import Order
from appliance.office.advice import Advice

Id = Annotated[str, typer.Argument(metavar="ID")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...")]
Days = Annotated[list[str], typer.Argument(metavar="DATE...")]
Text = str | None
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

NO_REASON = "none given"


class Form(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


app = typer.Typer()
people_app = add_group(app, "people", "Add, list, change, remove and import people.")
schedules_app = add_group(
    app, "schedules", "Weekly hours for people, the unlocked door and the bell."
)
holidays_app = add_group(app, "holidays", "Days on which only a schedule's holiday hours apply.")
door_app = add_group(app, "door", "See the door's state, unlock it, or lock it down.")
wiegand_app = add_group(app, "wiegand", "Read a card reader's frames.")
osdp_app = add_group(app, "osdp", "The key of the secure channel to an access panel.")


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


@door_app.command()
def status(home: Home = DEFAULT_HOME) -> None:
    """Print the door's state as a JSON line."""
    from appliance.cli import door

    door.status(home)


@door_app.command()
def unlock(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Unlock the door once, as for a hand."""
    from appliance.cli import door

    door.unlock(home, reason)


@door_app.command()
def lockdown(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Lock the door now, and admit only administrators."""
    from appliance.cli import door

    door.lock_down(home, reason)


@door_app.command()
def clear(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """End a lockdown, and accept that the case was opened."""
    from appliance.cli import door

    door.clear(home, reason)


@wiegand_app.command()
def decode(
    bits: Annotated[str, typer.Argument(help="The frame's 0s and 1s, in the order sent.")],
    facility: Annotated[bool, typer.Option(help="Whether its format has a facility code.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON.")] = False,
) -> None:
    """Print a frame's format, facility code and card number."""
    from appliance.cli import wiegand

    wiegand.decode(bits, facility, as_json)


@wiegand_app.command()
def monitor(home: Home = DEFAULT_HOME) -> None:
    """Print each frame that the card reader sends, and why any was dropped."""
    from appliance.cli import wiegand

    wiegand.monitor(home)


@osdp_app.command()
def key(
    new: Annotated[bool, typer.Option("--new", help="Make another first.")] = False,
    reason: Reason = NO_REASON,
    home: Home = DEFAULT_HOME,
) -> None:
    """Print the key, to type into the panel."""
    from appliance.cli import door

    door.panel_key(home, new, reason)


@osdp_app.command()
def pair(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Forget the key, and let the panel set one."""
    from appliance.cli import door

    door.set_panel_key(home, None, reason)


@app.command()
def recover(reason: Reason = NO_REASON, home: Home = DEFAULT_HOME) -> None:
    """Let the button inside the case enrol an administrator, once."""
    from appliance.cli import door

    door.recover(home, reason)


@app.command()
def events(
    home: Home = DEFAULT_HOME,
    ids: Annotated[list[str] | None, typer.Option("--id", help="Concerning this person.")] = None,
    by: Annotated[
        list[str] | None, typer.Option(help="Authorised by this ID, or shell user.")
    ] = None,
    outcomes: Annotated[list[str] | None, typer.Option("--outcome", help="Such as forced.")] = None,
    doors: Annotated[list[str] | None, typer.Option("--door", help="Of a site.")] = None,
    since: Annotated[Text, typer.Option("--from", help="A local date, or date and time.")] = None,
    until: Annotated[Text, typer.Option("--to", help="Likewise; a date is included.")] = None,
    last: Annotated[int | None, typer.Option(min=0, max=10**9, help="Only so many.")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for more.")] = False,
) -> None:
    """Print a terminal's journal, one JSON line an event."""
    from appliance.cli import events

    events.run(home, ids or [], by or [], outcomes or [], doors or [], (since, until), last, follow)


@app.command()
def audit(
    home: Home = DEFAULT_HOME,
    since: Annotated[Text, typer.Option(help="The mark that an earlier audit printed.")] = None,
) -> None:
    """Check that no event has been edited or taken out."""
    from appliance.cli import events

    events.audit(home, since)
