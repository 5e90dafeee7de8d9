"""The staff's menu: an ID, a hand and a PIN, then numbered items."""

from collections.abc import Callable
from typing import NamedTuple

from appliance.access.person import Level
from appliance.access.records import Outcome, Record
from appliance.terminal import clock_items, door_items, errands, people_items
from appliance.terminal.entry import read_id
from appliance.terminal.flow import ANSWER_SECONDS, Context, Flow, Wait
from appliance.terminal.messages import ENTER, Cancel, Key, Show, Watch
from appliance.terminal.prompts import Prompt
from appliance.terminal.proof import prove
from appliance.terminal.staff import NotAllowedError, NotDoneError, Session, holds, sign_in

PAGE = 3  # items on the display


class Item(NamedTuple):
    title: str
    level: Level
    run: Callable[[Session], Flow[Show]]


ITEMS = {
    "1": Item("enrol", Level.ENROLLER, people_items.enrol),
    "2": Item("other hand", Level.ENROLLER, people_items.enrol_other_hand),
    "3": Item("remove", Level.ENROLLER, people_items.remove),
    "4": Item("PIN", Level.ENROLLER, people_items.set_pin),
    "5": Item("card", Level.ENROLLER, people_items.give_card),
    "6": Item("schedule", Level.ENROLLER, people_items.give_schedule),
    "7": Item("disable", Level.ENROLLER, people_items.disable),
    "8": Item("end lockout", Level.SUPERVISOR, people_items.end_lockout),
    "9": Item("lockdown", Level.SUPERVISOR, door_items.lock_down),
    "10": Item("all clear", Level.ADMINISTRATOR, door_items.clear),
    "11": Item("no hand", Level.ADMINISTRATOR, people_items.enrol_without_a_hand),
    "12": Item("threshold", Level.ADMINISTRATOR, people_items.set_threshold),
    "13": Item("level", Level.ADMINISTRATOR, people_items.set_level),
    "14": Item("hours", Level.ADMINISTRATOR, door_items.set_hours),
    "15": Item("holiday", Level.ADMINISTRATOR, door_items.mark_holiday),
}
CLOCK_ITEMS = {
    "16": Item("review punch", Level.SUPERVISOR, clock_items.review),
    "17": Item("missed punch", Level.SUPERVISOR, clock_items.add_punch),
    "18": Item("leave", Level.SUPERVISOR, clock_items.add_leave),
}
CONSOLE_ITEMS = {"19": Item("console code", Level.ADMINISTRATOR, errands.show_console_code)}


def menu(context: Context) -> Flow[Show | None]:
    yield Watch.BOARD
    if (given := (yield from read_id(context, Prompt.STAFF_ID))) is None:
        return None
    proof = yield from prove(context, given, for_menu=True)
    if isinstance(staff := (yield from sign_in(context, proof, Level.SUPERVISOR)), Show):
        return staff
    items = ITEMS | ({} if context.settings.serves == "door" else CLOCK_ITEMS) | CONSOLE_ITEMS
    offered = {number: item for number, item in items.items() if item.level <= staff.level}
    early = None
    while number := (yield from _choose(context, offered, early)):
        try:
            if number not in items:
                raise NotDoneError("No such item")
            if number not in offered or not holds(context, staff, offered[number].level):
                raise NotAllowedError("No authority")
            answer = yield from offered[number].run(Session(context, staff, offered[number].level))
        except NotDoneError as error:
            answer = Show(Prompt.NOT_DONE, str(error))
            if isinstance(error, NotAllowedError):
                why = {"item": items[number].title, "reason": "no authority"}
                yield Record(Outcome.REFUSED, staff.uuid, {**why})
        yield answer
        yield Watch.NOTHING
        event = yield Wait((Key, Cancel), ANSWER_SECONDS)
        if isinstance(event, Cancel):
            break
        early = event if isinstance(event, Key) and event.key != ENTER else None
    return None


def _choose(context: Context, offered: dict[str, Item], early: Key | None) -> Flow[str | None]:
    """`#` alone turns the page."""
    titles = [f"{number} {item.title}" for number, item in offered.items()]
    typed, starts = early.key if early else "", range(0, len(titles), PAGE)
    page = 0
    while True:
        start = starts[page % len(starts)]
        yield Show(Prompt.MENU, typed or "\n".join(titles[start : start + PAGE]))
        event = yield Wait((Key,), context.settings.visit.menu_seconds)
        if not isinstance(event, Key):
            return None
        if event.key != ENTER:
            typed = (typed + event.key)[:3]
        elif typed:
            return typed
        else:
            page += 1
