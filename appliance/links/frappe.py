"""Keeps Frappe HR's check-ins the same as the punches that count here."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from appliance.access.records import Outcome
from appliance.attendance.bursts import repeated_by
from appliance.attendance.pairing import LONGEST_STRETCH
from appliance.attendance.punches import Direction, Punch
from appliance.errors import NotFoundError
from appliance.hardware.clock import SystemClock
from appliance.links.courier import Courier, RefusedError
from appliance.links.frappe_api import UNNAMED, FrappeApi
from appliance.links.http import client_for
from appliance.links.settings import FrappeSettings
from appliance.store.home import Home
from appliance.store.journal import Entry

MARK_SECONDS = 600.0
MARGIN_SECONDS = 60  # in which a punch has been timed and not yet written
_WORKING = (Direction.IN, Direction.TRANSFER)


@contextmanager
def frappe_session(home: Home, name: str, settings: FrappeSettings) -> Iterator["Checkins"]:
    headers = {"Accept": "application/json", "Accept-Language": "en"}
    with client_for(settings, Authorization=f"token {settings.secret}", **headers) as client:
        yield Checkins(home, name, settings, FrappeApi(client, settings))


class Checkins:
    def __init__(self, home: Home, name: str, settings: FrappeSettings, api: FrappeApi) -> None:
        self._home, self._name, self._settings, self._api = home, name, settings, api
        self._courier, self._mark_at = Courier(home, name, settings, self._deliver), -math.inf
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
        ledger = self._home.timebook.ledger(person, at - LONGEST_STRETCH, at + 1)
        receipt = self._home.links.receipt(self._name, number)
        if outcome is Outcome.VOIDED:
            old = next((each for each in ledger.voided if each.number == number), None)
            return bool(old and receipt is not None and self._withdraw(old, receipt, ledger.sound))
        for place, punch in enumerate(ledger.sound):
            if punch.number == number and receipt is None and _is_news(punch, ledger.sound[:place]):
                door = entry.door or self._home.doors.own() or "handgate"
                name = self._api.add(
                    self._employee(person), self._local(at), _log_type(punch), door
                )
                self._home.links.keep_receipt(self._name, number, name)
                return True
        return False

    def _withdraw(self, old: Punch, receipt: str, sound: list[Punch]) -> bool:
        for twin in sound:
            if (twin.at, _log_type(twin)) == (old.at, _log_type(old)):  # only its job was changed
                if not self._home.links.receipt(self._name, twin.number):
                    self._home.links.keep_receipt(self._name, twin.number, receipt)
                return False
        if receipt == UNNAMED:
            raise RefusedError(
                f"it was voided here: delete their {_log_type(old)} at"
                f" {self._local(old.at):%Y-%m-%d %H:%M:%S} in Frappe HR"
            )
        self._api.delete(receipt)
        return True

    def _employee(self, person: str) -> str:
        try:
            worker = self._home.timebook.worker(person)
        except NotFoundError as error:
            raise RefusedError("their details have not come from the site") from error
        if value := worker.payroll_id if self._settings.uses_payroll_ids else worker.id:
            return value
        raise RefusedError("they have no payroll ID" if worker.id else "they have been forgotten")


def _log_type(punch: Punch) -> str:
    return "IN" if punch.direction in _WORKING else "OUT"


def _is_news(punch: Punch, earlier: list[Punch]) -> bool:
    """Frappe HR knows nothing of jobs, and would take a repeat for the opposite punch."""
    if punch.direction is Direction.TRANSFER and earlier and earlier[-1].direction in _WORKING:
        return False
    return not repeated_by(punch, earlier)
