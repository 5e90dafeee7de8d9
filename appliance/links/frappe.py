"""Keeps Frappe HR's check-ins the same as the punches that count here."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from appliance.access.records import Outcome
from appliance.attendance.bursts import bursts
from appliance.attendance.pairing import LONGEST_STRETCH
from appliance.attendance.punches import STARTS_WORK, Direction, Punch
from appliance.errors import NotFoundError
from appliance.hardware.clock import SystemClock
from appliance.links.courier import Courier, RefusedError
from appliance.links.frappe_api import UNNAMED, FrappeApi
from appliance.links.http import client_for
from appliance.links.settings import FrappeSettings
from appliance.store.home import Home
from appliance.store.journal import Entry
from appliance.store.links import UNANSWERED

MARK_SECONDS = 600.0
MARGIN_SECONDS = 60  # in which a punch has been timed and not yet written


@contextmanager
def frappe_session(home: Home, name: str, settings: FrappeSettings) -> Iterator["Checkins"]:
    headers = {"Accept": "application/json", "Accept-Language": "en"}
    with client_for(settings, Authorization=f"token {settings.secret}", **headers) as client:
        (api := FrappeApi(client, settings)).check_credentials()
        yield Checkins(home, name, settings, api)


class Checkins:
    def __init__(self, home: Home, name: str, settings: FrappeSettings, api: FrappeApi) -> None:
        self._home, self._name, self._settings, self._api = home, name, settings, api
        self._courier = Courier(home, name, settings.wanted, self._deliver)
        self._mark_at = -math.inf
        self._clock, self._local = SystemClock(), home.timebook.workdays.local

    def turn(self) -> bool:
        complete_until = self._complete_until() if time.monotonic() >= self._mark_at else None
        has_more = self._courier.turn()
        if complete_until and not has_more:
            for shift_type in self._settings.shift_types:
                self._api.mark_synced(shift_type, self._local(complete_until - MARGIN_SECONDS))
            self._mark_at = time.monotonic() + MARK_SECONDS
        return has_more

    def _complete_until(self) -> int | None:
        """Frappe HR marks absent whoever has no check-in in a shift that ended before this."""
        if site := self._home.membership.standing():
            return site.complete_until
        return now.at if (now := self._clock.stamp()).trusted else None

    def _deliver(self, entry: Entry) -> bool:
        outcome, person, details = entry.record.outcome, entry.record.person, entry.record.details
        is_about_another = outcome in (Outcome.VOIDED, Outcome.PUNCH_APPROVED)
        number = int(details["punch"] or 0) if is_about_another else entry.sequence
        if not person or (at := self._home.timebook.moment_of(number)) is None:
            return False
        ledger = self._home.timebook.ledger(person, at - LONGEST_STRETCH, at + LONGEST_STRETCH)
        sound, door = ledger.sound, entry.door or self._home.doors.own() or "handgate"
        if not (punch := next((x for x in (*sound, *ledger.voided) if x.number == number), None)):
            return False
        # One that comes late, or goes, can change what a later transfer or repeat means.
        others, wanted = [x for x in sound if x != punch], _checkins_of(sound)
        swayed = (_checkins_of(sorted([punch, *others])) ^ _checkins_of(others)) - {punch}
        was_sent = False
        for each in (punch, *sorted(x for x in swayed if x.number < entry.sequence)):
            if each in wanted:
                was_sent |= self._add(person, each, door)
            elif each != punch or outcome is Outcome.VOIDED:
                was_sent |= self._withdraw(each, wanted)
        return was_sent

    def _add(self, person: str, punch: Punch, door: str) -> bool:
        if self._receipt(punch) not in (None, UNANSWERED):
            return False
        employee = self._employee(person)
        self._keep(punch, UNANSWERED)
        try:
            name = self._api.add(employee, self._local(punch.at), _log_type(punch), door)
        except RefusedError:
            self._keep(punch, None)
            raise
        self._keep(punch, name)
        return True

    def _withdraw(self, old: Punch, wanted: set[Punch]) -> bool:
        if (receipt := self._receipt(old)) is None:
            return False
        for twin in wanted:
            if (twin.at, _log_type(twin)) == (old.at, _log_type(old)):  # only its job was changed
                if self._receipt(twin) in (None, UNNAMED, UNANSWERED):
                    self._keep(twin, receipt)
                self._keep(old, None)
                return False
        if receipt in (UNNAMED, UNANSWERED):
            raise RefusedError(
                f"it does not count here: delete their {_log_type(old)} at"
                f" {self._local(old.at):%Y-%m-%d %H:%M:%S} in Frappe HR, if it is there"
            )
        self._api.delete(receipt)
        self._keep(old, None)
        return True

    def _receipt(self, punch: Punch) -> str | None:
        return self._home.links.receipt(self._name, punch.number)

    def _keep(self, punch: Punch, receipt: str | None) -> None:
        self._home.links.keep_receipt(self._name, punch.number, receipt)

    def _employee(self, person: str) -> str:
        try:
            worker = self._home.timebook.worker(person)
        except NotFoundError as error:
            raise RefusedError("their details have not come from the site") from error
        if value := worker.payroll_id if self._settings.uses_payroll_ids else worker.id:
            return value
        raise RefusedError("they have no payroll ID" if worker.id else "they have been forgotten")


def _log_type(punch: Punch) -> str:
    return "IN" if punch.direction in STARTS_WORK else "OUT"


def _checkins_of(punches: list[Punch]) -> set[Punch]:
    """Frappe HR knows nothing of jobs, and would take a repeat for the opposite punch."""
    wanted, was_working = set(), False
    for burst, _ in bursts(punches):
        for place, punch in enumerate(burst):
            is_repeat = place and burst[place - 1].direction is punch.direction
            if not (is_repeat or (punch.direction is Direction.TRANSFER and was_working)):
                wanted.add(punch)
            was_working = punch.direction in STARTS_WORK
    return wanted
