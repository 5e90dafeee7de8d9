"""What staff decide at the terminal, written to the store."""

from appliance.access.person import Person
from appliance.access.records import Act, Details, Record
from appliance.access.schedules import Schedule
from appliance.access.stamp import Stamp
from appliance.attendance.punches import Leave, Punch
from appliance.errors import HandgateError, PersonError
from appliance.store.corrections import Corrections
from appliance.store.home import Home
from appliance.terminal.messages import (
    AddToCard,
    Change,
    ConsoleCode,
    EndLockout,
    Enrol,
    Make,
    MarkDay,
    Remove,
    Review,
)

CHANGED = "the shell changed something at the same moment"


def make(home: Home, order: Make, now: Stamp) -> None:
    with home.database.transaction():
        for person in order.assumed:
            check_unchanged(home, person)
        _write(home, order.change, Act(order.by, now, "at the terminal"))
    home.invitation.tidy()
    home.database.scrub()  # if a reader is in the way, upkeep tries again


def check_unchanged(home: Home, person: Person) -> None:
    """Within the transaction: the terminal may have waited for it behind the shell's."""
    if home.people.with_uuid(person.uuid) != person:
        raise PersonError(CHANGED, person.uuid)


def _check(home: Home, person: Person) -> None:
    try:
        home.people.check(person)
    except HandgateError as error:  # whose message names an ID, which the journal must not
        raise PersonError(CHANGED, person.uuid) from error


def _write(home: Home, change: Change, act: Act) -> None:
    match change:
        case Person():
            _check(home, change)
            home.people.save(change, act)
        case Enrol(person, template, resembles, is_invited):
            _check(home, person)
            details: Details = {"resembles": resembles} if resembles else {}
            home.people.enrol(person, template, act, **details)
            home.lockouts.clear(person.id)
            if is_invited:
                home.invitation.use()
        case Remove(person):
            home.people.remove(person, act)
        case EndLockout(claim, person):
            home.lockouts.end(claim, person, act)
        case Schedule():
            home.calendar.set_schedule(change, act)
        case MarkDay(day, is_holiday):
            home.calendar.set_holiday(day, "" if is_holiday else None, act)
        case AddToCard(person, Punch() as punch):
            Corrections(home, act).add(person, punch)
        case AddToCard(person, Leave() as leave):
            Corrections(home, act).add_leave(person, leave)
        case Review(number, is_approved):
            corrections = Corrections(home, act)
            (corrections.approve if is_approved else corrections.void)(number)
        case ConsoleCode(code):
            home.console_codes.issue(code, act)
        case Record(outcome):
            home.journal.note(act, outcome)
