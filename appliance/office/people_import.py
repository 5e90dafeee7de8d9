"""Adds or changes everyone in a file, or nobody."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from appliance.access.person import Level, Person, check_id, folded
from appliance.access.records import Act
from appliance.access.wiegand import spellings
from appliance.errors import MOST_LISTED, HandgateError, listing
from appliance.files.dates import Order, OrderError, order_shown_by
from appliance.files.tables import Row, from_text_cell, table_rows
from appliance.office import bulk
from appliance.office.advice import Advice
from appliance.office.cautions import Cautions
from appliance.office.person_fields import DATES, FIELDS, amended
from appliance.store.home import Home

MOST_ROWS = 200_000
_OTHER_NAMES = {
    "id": "userid employeeid personid associateid idnumber employeenumber employeeno staffid",
    "name": "fullname employeename",
    "first_name": "givenname forename",
    "last_name": "surname familyname",
    "enabled": "active status employmentstatus",
    "level": "authority",
    "door_groups": "doorgroup",
    "card": "cardnumber cardno badge badgenumber",
    "facility": "facilitycode sitecode",
    "valid_from": "startdate",
    "valid_until": "validto enddate expires expirydate expirationdate leavingdate terminationdate",
    "payroll_id": "payrollnumber payrollno filenumber gustoemployeeid",
}
ALIASES = {name.replace("_", ""): name for name in (*FIELDS, *_OTHER_NAMES)} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others.split()
}
_ERROR_CELL = re.compile(r"#(N/A|[A-Z/0]+[!?])")
Change = tuple[int, Person | None, Person]  # the row, as they are, and as they would be


class Options(NamedTuple):
    dates: Order | None
    set_levels: bool
    re_enable: bool
    dry_run: bool
    advice: Advice = Advice.PAGE


def take(home: Home, act: Act, path: Path, options: Options) -> list[str]:
    """What there is to say of it."""
    rows = list(islice(table_rows(path, ["id"], ALIASES), MOST_ROWS + 1))
    if not 0 < len(rows) <= MOST_ROWS:
        raise HandgateError(f"{path} must list from 1 to {MOST_ROWS:,} people")
    ignored = _ignored_columns(path, rows[0])
    shown = order_shown_by(row.cells.get(name, "") for row in rows for name in DATES)
    options, cautions = options._replace(dates=options.dates or shown), Cautions(home, act)
    people, kept_out = _people(home, path, rows, options)
    if not options.dry_run:
        bulk.write(home, people, partial(_save, home, act))
    changed = sum(bool(old) for _, old, _ in people)
    added, same = len(people) - changed, len(rows) - len(people)
    counts = f"{added:,} added, {changed:,} changed, {same:,} as they were"
    notes = [
        f"Nothing was written. It would leave {counts}." if options.dry_run else f"{counts}.",
        f"These details were read: {', '.join(x for x in rows[0].cells if x not in ignored)}.",
    ]
    if kept_out:
        named = ", ".join(kept_out[:MOST_LISTED])
        notes.append(f"Still disabled, unless you {options.advice.option('re-enable')}: {named}.")
    if ignored:
        notes.append(f"These columns were ignored: {', '.join(ignored)}.")
    if lettered := [new.id for _, _, new in people if not (new.id.isdigit() or new.card)]:
        notes.append(f"No keypad has letters, so IDs such as {lettered[0]} will need a card.")
    return [*notes, *cautions.about([new for _, _, new in people])]


def _save(home: Home, act: Act, changes: Iterable[Change]) -> None:
    for line, old, new in changes:
        try:
            if old and home.people.with_uuid(old.uuid) != old:
                raise HandgateError(f"ID {old.id} has just been changed")
            home.people.save(new, act)
        except HandgateError as error:
            raise HandgateError(f"row {line}: {error}") from error


def _ignored_columns(path: Path, row: Row) -> list[str]:
    """A slip in the name of valid_until must not let someone in for ever."""
    ignored = [name for name in row.cells if name not in ALIASES.values()]
    if "name" not in row.cells and len({"first_name", "last_name"} & {*row.cells}) == 1:
        raise HandgateError(f"{path} has half of each name: it needs the other, or a column `name`")
    for name in ignored:
        for near in get_close_matches(re.sub(r"[\W_]", "", name), ALIASES, 1, cutoff=0.85):
            if ALIASES[near] not in row.cells:
                raise HandgateError(f"{path}: is the column {name!r} {ALIASES[near]}? Rename it")
    return ignored


def _people(
    home: Home, path: Path, rows: list[Row], options: Options
) -> tuple[list[Change], list[str]]:
    """Those whom the file would add or change, and the IDs that it would have enabled."""
    people, kept_out, errors, seen = [], [], [], dict[str, int]()
    for row in rows:
        try:
            if not (typed_id := row.cells["id"]):
                raise HandgateError("id is empty")
            check_id(typed_id)
            texts = _texts(row)
            old = home.people.with_id(typed_id) or _without_zeros(home, typed_id, texts["name"])
            new = amended(home, old or Person(typed_id), texts, options.dates)
            if not (old or new.name):
                raise HandgateError(f"name is empty, and nobody has the ID {typed_id} yet")
            # In a payroll's export, Level may be a job's grade, and Active may be out of date.
            if new.level != (old.level if old else Level.USER) and not options.set_levels:
                remedy = options.advice.option("set-levels")
                raise HandgateError(f"to give them the level {new.level}, {remedy}")
            if old and new.enabled and not (old.enabled or options.re_enable):
                new = replace(new, enabled=False)
                kept_out.append(typed_id)
            _check_unique(new, row.line, seen)
            if new != old:
                home.people.check(new)
                people.append((row.line, old, new))
        except OrderError as error:
            errors.append(f"row {row.line}: {error}, or {options.advice.option('dates')}")
        except HandgateError as error:
            errors.append(f"row {row.line}: {error}")
    if errors:
        raise HandgateError(listing(f"nothing was imported from {path}:", errors))
    return people, kept_out


def _without_zeros(home: Home, typed_id: str, name: str) -> Person | None:
    """A spreadsheet saves 0042 as 42. Only the same name shows that it is not a newcomer's."""
    person = home.people.meant_by(typed_id)
    return person if person and person.name and person.name.split() == name.split() else None


def _check_unique(person: Person, line: int, seen: dict[str, int]) -> None:
    """Among the file's rows, as the store would find only once the earlier one was written."""
    own = {"ID": folded(person.id), "card": person.card}
    own["payroll ID"] = person.payroll_id and person.payroll_id.lower()
    for kind, key in own.items():
        if key:
            for alike in spellings(key) if kind == "card" else [key]:
                if first := seen.get(f"{kind} {alike}"):
                    raise HandgateError(f"it has the same {kind} as row {first}")
            seen[f"{kind} {key}"] = line


def _texts(row: Row) -> dict[str, str]:
    cells = row.cells
    for column, text in cells.items():
        if text[:1] == "#" and column in ALIASES.values() and _ERROR_CELL.fullmatch(text):
            raise HandgateError(f"{column} is {text}: open the file, let it calculate, and save it")
    name = cells.get("name") or f"{cells.get('first_name', '')} {cells.get('last_name', '')}"
    texts = cells | {"name": from_text_cell(name)}
    if "facility" in cells and cells.get("card", "").isdigit():
        if not cells["facility"]:
            raise HandgateError("the card has no facility code")
        texts["card"] = f"{cells['facility']}:{cells['card']}"
    return texts
