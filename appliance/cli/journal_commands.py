"""The commands for the journal: their names, options and help."""

from typing import Annotated

import typer

from appliance.cli.common import DEFAULT_HOME, Home, Text

app = typer.Typer()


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
