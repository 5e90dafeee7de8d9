"""handgate people"""

import csv
import json
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from appliance.access.person import Entry, Person
from appliance.access.records import Outcome
from appliance.access.tries import HAND_ALONE
from appliance.cli.acting import acting, holder_of
from appliance.cli.common import say
from appliance.cli.questions import secret
from appliance.errors import HandgateError
from appliance.files.tables import as_text_cell
from appliance.geometry.arrays import Floats
from appliance.geometry.scheme import NAMES
from appliance.office.advice import Advice
from appliance.office.cautions import Cautions, check_nothing_is_owed
from appliance.office.lines import Lines
from appliance.office.person_fields import amended, described, give_payroll_id
from appliance.store.home import Home, open_home
from appliance.store.journal import Wanted

Texts = Mapping[str, str | None]


def add(folder: Path, typed_id: str, texts: Texts, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        home.people.save(person := amended(home, Person(typed_id), texts), act)
        say(*Cautions(home, act).about([person]))
    if not (typed_id.isdigit() or person.card):
        say(f"Added {typed_id}. No keypad has letters, so they will need a card.")
    else:
        is_ready = person.entry is Entry.CARD_AND_PIN
        say(f"Added {typed_id}.{'' if is_ready else ' Enrol their hand at the terminal.'}")


def change(folder: Path, ids: Sequence[str], texts: Texts, reason: str) -> None:
    if not any(texts.values()):
        raise HandgateError("give something to change; `none` clears a detail")
    with acting(folder, reason) as (home, act), home.database.transaction():
        cautions = Cautions(home, act)
        changed = [home.people.save(amended(home, holder_of(home, x), texts), act) for x in ids]
        say(*cautions.about([holder_of(home, each) for each in ids]))
    say(f"{sum(map(bool, changed))} changed.")


def renumber(folder: Path, typed_id: str, new_id: str, reason: str) -> None:
    with acting(folder, reason) as (home, act), home.database.transaction():
        home.people.save(replace(holder_of(home, typed_id), id=new_id), act)
    say(f"{typed_id} is now {new_id}.")


def set_payroll_id(folder: Path, typed_id: str, holder: int | None, text: str, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        give_payroll_id(home, _among_holders(home, typed_id, holder), text, act)
    say(f"{typed_id} has the payroll ID {text}.")


def remove(
    folder: Path, ids: Sequence[str], forget: bool, paid: bool, holder: int | None, reason: str
) -> None:
    with acting(folder, reason) as (home, act), home.database.transaction():
        cautions = Cautions(home, act)
        for typed_id in dict.fromkeys(ids):
            uuid = _among_holders(home, typed_id, holder) if forget or holder else None
            if uuid and forget and not paid:
                check_nothing_is_owed(home, uuid, act.stamp.at, Advice.SHELL)
            home.people.remove(uuid or holder_of(home, typed_id).uuid, act, forget)
        say(*cautions.about())
    say(f"{len(set(ids))} removed, with their templates. Earlier backups still hold them.")


def withdraw(folder: Path, typed_id: str, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        cautions = Cautions(home, act)
        home.people.withdraw(holder_of(home, typed_id).uuid, act)
        say(*cautions.about())
    say(f"{typed_id} has no template now. Earlier backups may still hold one.")


def end_lockout(folder: Path, typed_id: str | None, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        person = holder_of(home, typed_id).uuid if typed_id else None
        home.lockouts.end(typed_id or HAND_ALONE, person, act)
    say(f"{typed_id or 'A hand with no ID'} can try again.")


def export(folder: Path, typed_id: str, holder: int | None, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        uuid = _among_holders(home, typed_id, holder)
        person, template = home.people.with_uuid(uuid), home.templates.of(uuid)
        removed = {"id": typed_id, "name": home.people.name_of(uuid), "removed": True}
        home.journal.note(act, Outcome.EXPORTED, uuid)
        lines, entries = Lines(home), home.journal.entries(Wanted(people=[uuid]))
        data = {
            "person": described(person, bool(template)) if person else removed,
            "template": template
            and {
                "now": _named(template.millimetres),
                "enrolled": _named(template.enrolled),
                "placements": [*map(_named, template.placements)],
                "last_visits": [*map(_named, template.visits)],
            },
            "events": [*map(lines.of, entries)],
        }
    print(json.dumps(data, indent=1, ensure_ascii=False))


def show(folder: Path, form: str) -> None:
    with open_home(folder) as home:
        owners = home.templates.owners()
        people = [described(each, each.uuid in owners) for each in home.people]
    if form == "json":
        sys.stdout.writelines(f"{json.dumps(each, ensure_ascii=False)}\n" for each in people)
        return
    rows = [[*described(Person(""), False)], *([*map(_cell, x.values())] for x in people)]
    if form == "csv":
        csv.writer(sys.stdout).writerows(map(as_text_cell, row) for row in rows)
        return
    rows = [[typed_id, *rest, name] for typed_id, name, *rest in rows]  # names have any width
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sys.stdout.writelines(f"{'  '.join(map(str.ljust, row, widths)).rstrip()}\n" for row in rows)


def ask_pin() -> str:
    if not (pin := secret("PIN, or none").strip()):
        raise HandgateError("no PIN was given")
    return pin


def _among_holders(home: Home, typed_id: str, number: int | None) -> str:
    """Removed or not. An ID that has been given out again names nobody by itself."""
    holders = (typed_id and home.people.ever_with_id(typed_id)) or [holder_of(home, typed_id).uuid]
    if (number or len(holders) == 1) and (number or 1) <= len(holders):
        return holders[(number or 1) - 1]
    listed = (
        f"--holder {place} for {home.people.name_of(uuid) or 'someone with no name'}"
        f" ({'has it now' if home.people.with_uuid(uuid) else 'removed'})"
        for place, uuid in enumerate(holders, 1)
    )
    raise HandgateError(f"say who is meant by ID {typed_id}: {', '.join(listed)}")


def _named(hand: Floats) -> dict[str, float]:
    return {name: mm for name, mm in zip(NAMES, hand.tolist(), strict=True) if not math.isnan(mm)}


def _cell(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value or "")
