"""Each kind of record that a site shares, read from the store and written to it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from pydantic import TypeAdapter

from appliance.access.door_groups import narrower
from appliance.access.person import Level, Person
from appliance.access.settings import Settings
from appliance.access.stamp import Stamp
from appliance.errors import HandgateError, PersonError
from appliance.files.private import write_private
from appliance.files.toml import read_toml, toml_text
from appliance.links.site.merging import Fields, State
from appliance.matching.template import Template
from appliance.store.home import CONFIG, Home
from appliance.store.membership import SHARED_COLUMNS
from appliance.store.people import DESTROYED, IDENTIFYING
from appliance.store.vault import KEY_BYTES, Vault

PEOPLE, RULES = "people", "rules"
SHARED_SETTINGS = {"timezone", "attendance", "payroll", "privacy"}
NO_ROW = State({"row": None})
_WRAPPED_BYTES = KEY_BYTES + 8
_PERSON = TypeAdapter(Person)


class Kind:
    def __init__(self, home: Home) -> None:
        self._home = home

    def read(self, name: str) -> State | None:
        raise NotImplementedError

    def write(self, name: str, state: State, attachment: bytes, now: Stamp) -> None:
        raise NotImplementedError

    def attachment(self, name: str) -> bytes:
        return b""

    def whose(self, name: str) -> str | None:
        """The UUID of whomever it concerns."""
        return None

    def gives_way(self, own: State | None, theirs: State) -> bool:
        """Whether one that was never shared loses nothing to the site's."""
        return own == NO_ROW

    def displace_rivals(self, name: str, state: State) -> Iterator[tuple[str, str, Any]]:
        """Any other record loses what only one may have: its name, the field, and the old value."""
        return iter(())

    def is_urgent(self, fields: Fields) -> bool:
        """Whether it is taken ahead of any backlog."""
        return True

    def stricter(self, field: str, ours: Any, theirs: Any) -> Any:
        """Of two changes to one field. If neither is, the first to reach the site stands."""
        return theirs

    def losses(self, state: State, lost: Fields) -> Iterator[str]:
        """The changes that were lost, as the journal can put them."""
        raise NotImplementedError


class Rows(Kind):
    """A table's. Any column that is not shared is each door's own affair, and starts as 0."""

    def __init__(self, home: Home, table: str) -> None:
        super().__init__(home)
        self._table, self._columns = table, SHARED_COLUMNS[table]
        self._width = home.database.value("SELECT count(*) FROM pragma_table_info(?)", table)

    def read(self, name: str) -> State:
        query = f"SELECT {', '.join(self._columns)} FROM {self._table} WHERE {self._columns[0]} = ?"
        rows = list(self._home.database.rows(query, name))
        return State({"row": list(rows[0])}) if rows else NO_ROW

    def write(self, name: str, state: State, attachment: bytes, now: Stamp) -> None:
        table, change = self._table, self._home.database.change
        if row := state.fields["row"]:
            marks = ", ".join(("?" * len(row)).ljust(self._width, "0"))
            updates = ", ".join(f"{each} = excluded.{each}" for each in self._columns)
            change(
                f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT DO UPDATE SET {updates}", *row
            )
        else:
            change(f"DELETE FROM {table} WHERE {self._columns[0]} = ?", name)

    def losses(self, state: State, lost: Fields) -> Iterator[str]:
        for row in lost.values():
            name = (row or state.fields["row"])[0]
            yield f"{self._table.replace('_', ' ')}: {name}, {row[1] if row else 'removed'}"


class PayRules(Kind):
    """Or two consoles would give two timesheets."""

    def read(self, name: str) -> State | None:
        with suppress(HandgateError):  # a slip in the file must hold up no removal
            return State(self._settings().model_dump(mode="json", include=SHARED_SETTINGS))
        return None

    def write(self, name: str, state: State, attachment: bytes, now: Stamp) -> None:
        settings = Settings.model_validate(self._settings().model_dump() | state.fields)
        write_private(self._home.folder / CONFIG, toml_text(settings).encode())

    def losses(self, state: State, lost: Fields) -> Iterator[str]:
        return (f"{field} in config.toml" for field in lost)

    def gives_way(self, own: State | None, theirs: State) -> bool:
        return not any(self.clashes(theirs.fields))

    def clashes(self, sites: Fields) -> Iterator[str]:
        """A rule that is still at its default makes none."""
        chosen = self._settings().model_dump(mode="json", include={*sites}, exclude_defaults=True)
        if (zone := chosen.pop("timezone")) != sites["timezone"]:
            yield f"timezone in config.toml is {zone}, and the site's {sites['timezone']}"
        for table, values in chosen.items():
            for name, value in values.items():
                if value != (theirs := sites[table][name]):
                    yield f"{table}.{name} in config.toml is {value}, and the site's {theirs}"

    def _settings(self) -> Settings:
        return read_toml(self._home.folder / CONFIG, Settings)


class People(Kind):
    """A template goes as it was enrolled. Each door then lets its own copy follow the hand."""

    def __init__(self, home: Home, site_vault: Vault) -> None:
        super().__init__(home)
        self._site_vault = site_vault

    def read(self, name: str) -> State | None:
        if not (stored := self._home.people.stored(name)):
            return None
        person, is_removed, enrolment = stored
        fields = _PERSON.dump_python(person, mode="json", exclude={"uuid", "pin"})
        fields["pin"] = person.pin and self._home.vault.unwrap_pin(person.pin).hex()
        return State(fields | {"enrolment": enrolment}, is_removed + (not person.id))

    def write(self, name: str, state: State, attachment: bytes, now: Stamp) -> None:
        home, person = self._home, self._person(name, state)
        old, enrolment = home.people.stored(name), state.fields["enrolment"]
        home.people.overwrite(old and old.person, person, is_removed=state.grade > 0)
        if enrolment != (old and old.enrolment):
            if attachment and not _is_destroyed(enrolment):
                wrapped, sealed = attachment[:_WRAPPED_BYTES], attachment[_WRAPPED_BYTES:]
                template = self._site_vault.unseal(wrapped, sealed, name)
                home.people.put_template(name, template, enrolment, now)
            else:
                home.people.drop_template(name, enrolment)
            if old:
                home.lockouts.clear(person.id)
        is_in_charge = person.level is Level.ADMINISTRATOR and home.templates.has(name)
        if is_in_charge and home.invitation.is_that_of_a_new_unit():
            home.invitation.use()

    def attachment(self, name: str) -> bytes:
        with suppress(PersonError):
            if kept := self._home.templates.of(name):
                wrapped = self._site_vault.new_key()
                template = Template(kept.enrolled, kept.enrolled, kept.placements)
                return wrapped + self._site_vault.seal(wrapped, template, name)
        return b""

    def whose(self, name: str) -> str:
        return name

    def is_urgent(self, fields: Fields) -> bool:
        return not fields["enabled"] or _is_destroyed(fields["enrolment"])

    def stricter(self, field: str, ours: Any, theirs: Any) -> Any:
        match field:
            case "enabled" | "card":
                return ours and theirs
            case "level" | "valid_until":
                return min(each for each in (ours, theirs) if each is not None)
            case "door_groups":
                return narrower(self._home.doors.groups(), ours, theirs)
            case "enrolment" if not theirs or (_is_destroyed(ours) and not _is_destroyed(theirs)):
                return ours
        return theirs

    def losses(self, state: State, lost: Fields) -> Iterator[str]:
        for field, value in () if state.grade else lost.items():
            if field == "enrolment":
                yield from ["an enrolment"] if value and not _is_destroyed(value) else []
            else:
                shown = Level(value) if field == "level" else "none" if value is None else value
                yield field.replace("_", " ") + ("" if field in IDENTIFYING else f" {shown}")

    def rivals(self, name: str, state: State) -> Iterable[tuple[str, Person]]:
        return () if state.grade else self._home.people.rivals(self._person(name, state))

    def displace_rivals(self, name: str, state: State) -> Iterator[tuple[str, str, Any]]:
        people = self._home.people
        for detail, rival in self.rivals(name, state):
            ids = (f"{rival.id[:9]}-{number}" for number in count(2))
            value: Any = next(x for x in ids if not people.meant_by(x)) if detail == "id" else None
            people.overwrite(rival, replace(rival, **{detail: value}))
            yield rival.uuid, detail, getattr(rival, detail)

    def _person(self, name: str, state: State) -> Person:
        pin = state.fields["pin"] and self._home.vault.wrap_pin(bytes.fromhex(state.fields["pin"]))
        return _PERSON.validate_python(state.fields | {"uuid": name, "pin": pin})


def _is_destroyed(enrolment: str | None) -> bool:
    return (enrolment or "").startswith(DESTROYED)


def kinds_of(home: Home, site_vault: Vault) -> dict[str, Kind]:
    tables = {table: Rows(home, table) for table in SHARED_COLUMNS}
    return {PEOPLE: People(home, site_vault), RULES: PayRules(home), **tables}
