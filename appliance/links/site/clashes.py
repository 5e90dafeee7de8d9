"""What a terminal has of its own that joining a site would overwrite or undo."""

from collections.abc import Iterator

from appliance.links.site.directory import BATCH, Incoming, read_record
from appliance.links.site.kinds import NO_ROW, PayRules, People, kinds_of
from appliance.links.site.server import Server
from appliance.store.home import Home
from appliance.store.people import UNIQUE


def clashes(home: Home, server: Server, door: str) -> Iterator[str]:
    def was_shared(kind: str, name: str) -> bool:
        """Then a merge can tell whose is the later."""
        return any(home.membership.shared(kind, name))

    kinds, old_name = kinds_of(home, server.vault), home.doors.own()
    for kind, name, state, *_ in _records(server, all_people=home.people.counts()[0] > 0):
        if kind == "door_groups" and (row := state.fields["row"]):
            group, doors, is_restricted = row
            if is_restricted and old_name in doors.split(",") and door not in doors.split(","):
                yield f"as {old_name} it is restricted: add {door} to {group} first, with --ahead"
        if isinstance(people := kinds[kind], People):
            for detail, rival in people.rivals(name, state):
                if not was_shared(kind, rival.uuid):
                    yield f"ID {rival.id}: someone in the site has that {UNIQUE[detail]}"
        elif was_shared(kind, name) or kind == "holidays":
            continue
        elif isinstance(rules := kinds[kind], PayRules):
            yield from rules.clashes(state.fields)
        elif kinds[kind].read(name) not in (state, NO_ROW):
            yield f"{kind.replace('_', ' ')}: the site's {name} differs, or was removed"


def _records(server: Server, all_people: bool) -> Iterator[Incoming]:
    last, after = server.head().records, 0
    while batch := server.records(after, last, BATCH, only_urgent=not all_people):
        after = batch[-1].position
        yield from (read_record(each.body) for each in batch if each.body)
