"""This door's name in its site, the names of the others, and their groups."""

from collections.abc import Iterable

from appliance.access.door_groups import DoorGroup, admits, names_in
from appliance.access.person import Person, check_name
from appliance.access.records import Act, Outcome
from appliance.errors import HandgateError, NotFoundError
from appliance.store.database import Database
from appliance.store.journal import HERE, Journal

MOST_GROUPS = 200
RESERVED = ("", "none")


class UnknownDoorError(HandgateError):
    pass


class Doors:
    def __init__(self, database: Database, journal: Journal) -> None:
        self._database, self._journal = database, journal

    def own(self) -> str | None:
        """It outlasts leaving the site, so that a restricted door stays so."""
        name: str | None = self._database.value("SELECT door FROM terminal")
        return name

    def names(self) -> list[str]:
        return [name for (name,) in self._database.rows("SELECT name FROM doors ORDER BY name")]

    def list_as(self, names: Iterable[str]) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM doors")
            connection.executemany("INSERT INTO doors VALUES (?)", ((x,) for x in {*names}))

    def in_journal(self, name: str) -> list[str]:
        """What its events hold as their door."""
        if (door := name.strip().lower()) == self.own():
            return [HERE, door]
        if door not in self.names():
            raise NotFoundError(f"no door is named {name[:40]!r}")
        return [door]

    def admits(self, person: Person) -> bool:
        return not (door := self.own()) or admits(door, self.groups(), person.door_groups)

    def groups(self) -> list[DoorGroup]:
        return self._groups("1")

    def group(self, name: str) -> DoorGroup | None:
        return next(iter(self._groups("name = ?", name)), None)

    def set_group(self, group: DoorGroup, act: Act, ahead: bool = False) -> None:
        """`ahead` allows doors that are yet to join."""
        check_name(group.name)
        if group.name.lower().strip(".") in RESERVED or names_in(group.name) != [group.name]:
            raise HandgateError(f"a door group cannot be named {group.name!r}")
        row = group.name, ",".join(sorted(group.doors)), group.restricted
        with self._database.transaction():
            old = self.group(group.name)
            if not self.own():
                raise HandgateError("door groups are for a site: run `handgate site join` first")
            if not ahead and (
                unknown := group.doors - {*self.names(), *(old.doors if old else ())}
            ):
                raise UnknownDoorError(f"no door is named {min(unknown)}")
            if not old and len(self.groups()) >= MOST_GROUPS:
                raise HandgateError(f"there can be at most {MOST_GROUPS} door groups")
            self._database.change(
                "INSERT INTO door_groups VALUES (?1, ?2, ?3)"
                " ON CONFLICT DO UPDATE SET doors = ?2, restricted = ?3",
                *row,
            )
            self._journal.note(
                act, Outcome.DOOR_GROUP, group=group.name, doors=row[1], restricted=row[2]
            )

    def remove_group(self, name: str, act: Act) -> None:
        with self._database.transaction():
            if not (group := self.group(name)):
                raise NotFoundError(f"no door group is named {name[:40]!r}")
            listed = "lower(',' || door_groups || ',')"
            query = f"SELECT count(*) FROM people WHERE instr({listed}, lower(?))"
            if users := self._database.value(query, f",{group.name},"):
                raise HandgateError(
                    f"people have the door group {group.name} ({users:,}): change that first"
                )
            self._database.change("DELETE FROM door_groups WHERE name = ?", name)
            self._journal.note(act, Outcome.DOOR_GROUP, group=group.name, doors=None)

    def _groups(self, condition: str, *values: object) -> list[DoorGroup]:
        query = f"SELECT name, doors, restricted FROM door_groups WHERE {condition} ORDER BY name"
        return [
            DoorGroup(name, frozenset(filter(None, doors.split(","))), bool(restricted))
            for name, doors, restricted in self._database.rows(query, *values)
        ]
