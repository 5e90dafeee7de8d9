"""A sample site. Its people, their punches and its health figures are all made up."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from appliance.access.pay_rules import AttendanceSettings, PayrollSettings
from appliance.access.person import Level, Person
from appliance.access.records import Act, Details, Outcome, Record
from appliance.access.schedules import Schedule, read_hours
from appliance.access.settings import Settings
from appliance.access.stamp import Stamp
from appliance.files.vision_models import read_reader
from appliance.matching.template import Template
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand
from appliance.simulator.scene import photograph
from appliance.simulator.stage import RenderedHand
from appliance.speed.site import made_up_visits
from appliance.store.health import Result
from appliance.store.home import Home
from appliance.vision.runtime import prepare_process

# By ID. The first few have the rendered hand of that number.
NAMES = dict(enumerate(
    (
        "Amara Okafor", "Ben Lindqvist", "Chen Wei", "Dolores Peña", "Emil Novák", "Farah Haddad",
        "Gita Raman", "Hugo Martin", "Ines Carvalho", "Jonas Weber", "Keiko Mori", "Liam Byrne",
    ),
    1,
))  # fmt: skip
ADMINISTRATOR, NEWCOMER, PIN = 1, 4, "2468"
STRUGGLING, FORGETFUL, UNVERIFIED, LATE_WORKER = 8, 2, 6, 5
PLACEMENTS = 2  # for each sample template; an enrolment takes five


def settings_for(zone: str, today: date) -> Settings:
    """The last pay period is the fortnight that has just ended."""
    return Settings(
        timezone=zone,
        serves="both",
        attendance=AttendanceSettings(pay_period="biweekly", first_period=_first_day(today)),
        payroll=PayrollSettings(company_code="DEM", uses_our_ids=True),
    )


def populate(home: Home, now: Stamp) -> None:
    zone, chance = home.timebook.workdays.zone, random.Random(8)
    today = now.utc.astimezone(zone).date()
    days = [_first_day(today) + timedelta(n) for n in range((today - _first_day(today)).days + 1)]
    act = Act("the demo", replace(now, utc=_moment(days[0], 0, zone)))
    with home.database.transaction():
        for name, hours, rings in (
            ("Day shift", "Mon-Fri 06:30-19:00, Sat 08:00-13:00", False),
            ("Nights", "Mon-Fri 22:00-06:00", True),
        ):
            home.calendar.set_schedule(Schedule(name, read_hours(hours), rings=rings), act)
        home.calendar.set_holiday(date(today.year, 12, 25), "Christmas Day", act)
        staff = dict(_enrol(home, act))
        events = [
            each
            for day in days
            if day.weekday() < 5
            for each in _day(day, days[0], staff, chance, zone)
        ]
        for utc, record in sorted(events, key=lambda each: each[0]):
            if utc < now.utc:
                home.journal.append(record, replace(now, utc=utc))
        for day in (today - timedelta(back) for back in range(30)):
            if matched := 4 * len(staff) * (day.weekday() < 5):
                retried, rejected = chance.randint(1, 3), chance.choice((0, 1, 1, 2))
                for result, times in zip(
                    Result, (matched + rejected, retried, matched, rejected), strict=True
                ):
                    home.health.count(day, result, times)
        for share in (0.8, 1.1, 0.9, 1.05, 0.95, 1.2):
            home.health.note_margin(staff[STRUGGLING], share)
        home.invitation.use()


def _enrol(home: Home, act: Act) -> Iterator[tuple[int, str]]:
    """Each one's number and UUID, but for the newcomer's."""
    prepare_process()
    reader = read_reader(home.rig)
    for (number, name), made_up in zip(
        NAMES.items(), made_up_visits(len(NAMES), PLACEMENTS), strict=True
    ):
        person = Person(str(number), name, schedule="Day shift" if number > NEWCOMER else None)
        if number == NEWCOMER:
            home.people.save(person, act)
            continue
        if number == ADMINISTRATOR:
            person = replace(
                person, level=Level.ADMINISTRATOR, pin=home.people.pin_digest(person.uuid, PIN)
            )
        hands = list(made_up)
        if number < NEWCOMER:
            poses = (RenderedHand(person=number, placement=n).pose() for n in range(PLACEMENTS))
            frames = (photograph(Hand.of_person(number), each, Conditions()) for each in poses)
            hands = [np.asarray(reader.read(each).millimetres) for each in frames]
        home.people.enrol(person, Template.of(hands), act)
        yield number, person.uuid


def _day(
    day: date, first: date, staff: dict[int, str], chance: random.Random, zone: ZoneInfo
) -> Iterator[tuple[datetime, Record]]:
    nth = (day - first).days
    for number, uuid in staff.items():
        end = 18 if number == LATE_WORKER else 16.5
        for hour, direction in ((8, "in"), (12, "break"), (12.6, "in"), (end, "out")):
            details: Details = {"direction": direction}
            if (number, nth, direction) == (FORGETFUL, 8, "out"):
                continue
            if (number, nth, direction) == (UNVERIFIED, 10, "break"):
                yield (
                    _moment(day, 7.2, zone),
                    Record(Outcome.PUNCH, uuid, {"direction": "in", "doubt": "not recognised"}),
                )
            yield (
                _moment(day, hour + chance.uniform(-0.08, 0.08), zone),
                Record(Outcome.PUNCH, uuid, details),
            )
    if nth == 9:
        yield _moment(day, 10.3, zone), Record(Outcome.HELD_OPEN)
        yield _moment(day, 10.35, zone), Record(Outcome.ALARM_ENDED, None, {"alarm": "held open"})


def _first_day(today: date) -> date:
    return today - timedelta(today.weekday() + 14)


def _moment(day: date, hours: float, zone: ZoneInfo) -> datetime:
    return (datetime.combine(day, time(), zone) + timedelta(hours=hours)).astimezone(UTC)
