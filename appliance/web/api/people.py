"""Who is known to the terminal. Nothing here reads a template."""

from dataclasses import replace
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.access.door_groups import names_in
from appliance.access.person import Entry, Level, Person, Side
from appliance.access.roles import Scope
from appliance.access.tries import pin_claim
from appliance.office.cautions import Cautions, check_nothing_is_owed
from appliance.office.person_fields import amended, described
from appliance.store.doors import MOST_GROUPS
from appliance.web.api.common import PAGE, After, Done, Who, Why, check_cursor, done
from appliance.web.desk import Desk, Enrolling, Reading

LevelName = Literal["user", "supervisor", "enroller", "administrator"]

router = APIRouter(prefix="/people", tags=["People"])


class PersonShown(BaseModel):
    uuid: str
    id: str
    name: str
    level: LevelName
    enabled: bool
    entry: Entry
    hand: Side
    enrolled: bool
    has_card: bool
    card: str | None = Field(description="Only with the scope enrol: a number can be cloned.")
    has_pin: bool
    threshold: int
    schedule: str | None
    valid_from: date | None
    valid_until: date | None
    door_groups: list[str]
    locked_out: bool
    concern: str | None = Field(description="Why they should enrol again.")


class People(BaseModel):
    people: list[PersonShown]
    next: str | None


class Changes(Why):
    """What is left out stays as it is, and null clears it."""

    name: str | None = None
    level: LevelName = "user"
    enabled: bool = True
    entry: Entry = Entry.HAND
    card: str | None = Field(None, examples=["137:52078"])
    pin: str | None = None
    threshold: int = 100
    schedule: str | None = None
    valid_from: date | None = None
    valid_until: date | None = None
    door_groups: list[str] | None = Field(None, max_length=MOST_GROUPS)


class NewPerson(Changes):
    id: str


class Saved(Done):
    person: PersonShown


class Removal(Why):
    forget: bool = Field(default=False, description="Erase their ID and name, even after removal.")
    paid: bool = Field(default=False, description="Their recent hours have been.")


@router.get("")
def list_people(
    desk: Reading,
    search: Annotated[str, Query(max_length=200, description="An ID, or a name's start.")] = "",
    after: After = None,
) -> People:
    """Fifty people at a time, by ID; or the first fifty that a search finds."""
    people, search = desk.home.people, search.strip()
    check_cursor(desk, after)
    found = people.search(search, PAGE) if search else [*people.listed(after, PAGE + 1)]
    following = found[PAGE - 1].uuid if len(found) > PAGE else None
    return People(people=[_shown(desk, each) for each in found[:PAGE]], next=following)


@router.post("", status_code=201)
def add_person(given: NewPerson, desk: Enrolling) -> Saved:
    """Add someone. Their hand is enrolled afterwards, at the terminal."""
    with desk.home.database.transaction():
        return _save(desk, Person(given.id.strip()), given, "Added")


@router.get("/{who}")
def show_person(who: Who, desk: Reading) -> PersonShown:
    """One person."""
    return _shown(desk, desk.person(who))


@router.patch("/{who}")
def change_person(who: Who, given: Changes, desk: Enrolling) -> Saved:
    """Change someone's details."""
    with desk.home.database.transaction():
        saved = _save(desk, desk.person(who), given, "Saved")
    desk.home.database.scrub()  # if a reader is in the way, the terminal tries again
    return saved


@router.post("/{who}/removal")
def remove_person(who: Who, desk: Enrolling, given: Removal = Removal()) -> Done:
    """Remove someone, and destroy their template. Their events and hours stay."""
    home, act = desk.home, desk.act(given.reason)
    with home.database.transaction():
        if given.forget and (old_id := home.people.id_of(who)) and not home.people.with_uuid(who):
            person = Person(old_id, uuid=who)  # removed earlier
        else:
            check_authority_over(desk, person := desk.person(who))
        if given.forget:
            desk.require(Scope.AUTHORITY, "erase a name")
        if given.forget and not given.paid:
            check_nothing_is_owed(home, person.uuid, act.stamp.at)
        cautions = Cautions(home, act)
        home.people.remove(person.uuid, act, given.forget)
    home.database.scrub()
    return done(f"Removed ID {person.id}. Earlier backups still hold them.", more=cautions.about())


@router.post("/{who}/withdrawal")
def withdraw_consent(who: Who, desk: Enrolling, given: Why = Why()) -> Done:
    """Record that someone has withdrawn their consent, and destroy their template."""
    cautions = Cautions(desk.home, act := desk.act(given.reason))
    with desk.home.database.transaction():
        check_authority_over(desk, person := desk.person(who))
        desk.home.people.withdraw(person.uuid, act)
    desk.home.database.scrub()
    return done(f"ID {person.id} has no template now.", more=cautions.about())


@router.delete("/{who}/lockout")
def end_lockout(who: Who, desk: Enrolling) -> Done:
    """Let someone try again at once."""
    check_authority_over(desk, person := desk.person(who))
    desk.home.lockouts.end(person.id, person.uuid, desk.act())
    return done(f"ID {person.id} can try again.")


def check_authority_over(desk: Desk, person: Person) -> None:
    """Whoever can put their own hand under an ID has that ID's authority at the terminal."""
    if person.level > Level.USER:
        desk.require(Scope.AUTHORITY, "change someone who has a level at the terminal")


def _save(desk: Desk, old: Person, given: Changes, verb: str) -> Saved:
    home, act = desk.home, desk.act(given.reason)
    values = given.model_dump(mode="json", exclude_unset=True)
    texts = {name: "none" if value is None else str(value) for name, value in values.items()}
    if "door_groups" in values:
        texts["door_groups"] = ",".join(given.door_groups or ["none"])
    is_unnamed = "name" in values and not (given.name or "").strip()
    new = amended(home, old, texts)
    new = replace(new, name="") if is_unnamed else new
    for person in (old, new):
        check_authority_over(desk, person)
    if new.threshold != old.threshold:
        desk.require(Scope.AUTHORITY, "change a threshold")
    gained = {*names_in(new.door_groups)} - {*names_in(old.door_groups)}
    if any(each.restricted and each.name in gained for each in home.doors.groups()):
        desk.require(Scope.AUTHORITY, "give a restricted door group")
    is_a_new_way_in = (new.entry, new.card, new.pin) != (old.entry, old.card, old.pin)
    if new.entry is Entry.CARD_AND_PIN and is_a_new_way_in:
        desk.require(Scope.AUTHORITY, "let someone in with no hand")
    cautions = Cautions(home, act)
    home.people.save(new, act)
    message = done(f"{verb} ID {new.id}.", more=cautions.about([new])).message
    return Saved(message=message, person=_shown(desk, new))


def _shown(desk: Desk, person: Person) -> PersonShown:
    home, now = desk.home, desk.console.now()
    tries = filter(None, map(home.lockouts.tries, (person.id, pin_claim(person.id))))
    return PersonShown.model_validate(
        described(person, home.templates.has(person.uuid))
        | {
            "uuid": person.uuid,
            "door_groups": names_in(person.door_groups),
            "has_card": bool(person.card),
            "card": person.card if desk.may(Scope.ENROL) else None,
            "locked_out": any(each.seconds_left(home.settings.visit, now) for each in tries),
            "concern": home.health.concern_for(person.uuid),
        }
    )
