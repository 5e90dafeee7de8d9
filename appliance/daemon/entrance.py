"""The door's state, wired to its relay, its auxiliary outputs, the panel and the journal."""

from contextlib import suppress

from appliance.access.alarms import Alarm, Switch
from appliance.access.door import Door
from appliance.access.person import Person
from appliance.access.records import Act, Outcome, Record
from appliance.access.rules import Refusal
from appliance.access.stamp import Stamp
from appliance.access.wiegand import Card
from appliance.daemon.relay import Relay
from appliance.daemon.reports import Reports
from appliance.errors import HandgateError
from appliance.files.private import write_private
from appliance.hardware.interfaces import Hardware
from appliance.store.home import Home
from appliance.terminal.messages import Sensed
from appliance.terminal.outputs import AUXILIARIES

LEASE_SECONDS = 3.0  # for which an unlock period outlasts a door loop that has stalled
STEP_SECONDS = 60.0  # of the clock, which ends an unlock period
_LASTING = {Alarm.FORCED, Alarm.HELD_OPEN, Alarm.LOCKDOWN_SWITCH, Alarm.AUX_INPUT, Alarm.EXIT_STUCK}
TAMPERED = "tampered"  # a file, for as long as the journal cannot say so


class Entrance:
    def __init__(self, home: Home, hardware: Hardware, relay: Relay, reports: Reports) -> None:
        settings = home.settings.door
        self.door, self.rules = Door(settings), home.rules
        self.alarms: set[Alarm] = set()
        self.suspended: Refusal | None = None  # as it last settled
        self._home, self._hardware, self._relay, self._reports = home, hardware, relay, reports
        self._clock = hardware.clock
        self._causes = {x: {*getattr(settings, x)} for x in AUXILIARIES}
        self._period_checked: Stamp | None = None
        self._mark = home.folder / TAMPERED
        self._is_marked = self._mark.exists()
        if self._is_marked:
            reports.note(Record(Outcome.TAMPER))

    @property
    def is_unlocked(self) -> bool:
        return self._relay.is_on

    @property
    def is_still(self) -> bool:
        """Whether nothing is about to end that should not be a second late."""
        is_ringing = self.alarms & {Alarm.BELL, Alarm.SHIFT_BELL}
        return not (self.door.pulse_left(self._clock.monotonic()) or is_ringing)

    def suspension(self) -> Refusal | None:
        if Switch.TAMPER in self.door.switches or self._reports.holds(Outcome.TAMPER):
            return Refusal.TAMPER
        switched = Refusal.LOCKDOWN if Switch.LOCKDOWN in self.door.switches else None
        return self._home.journal.suspension() or switched

    def refusal(self, person: Person, now: Stamp) -> Refusal | None:
        return self.rules.refusal(person, now, self.suspension())

    def sense(self, sensed: Sensed) -> None:
        now = self._clock.monotonic()
        self._note_suspension()  # one that has just begun must not undo an exit request
        if self.door.sense(sensed.switch, sensed.on, now, sensed.is_as_found):
            self._reports.note(Record(Outcome.EXIT_REQUEST))
        if sensed.switch is Switch.TAMPER:
            is_news = not (sensed.is_as_found or Alarm.TAMPER in self.alarms)
            if sensed.on and (is_news or not self._is_tamper_recorded()):
                self._reports.note(Record(Outcome.TAMPER))
            if self._hardware.uplink:
                self._hardware.uplink.report_tamper(sensed.on)
        self.settle()

    def admit(self, card: Card | None) -> None:
        """Only once the grant has been committed."""
        if card:
            if not self._hardware.uplink:
                raise HandgateError("no link to the panel is wired")
            return self._hardware.uplink.send(card.bits)
        self._unlock()
        with suppress(HandgateError):
            now = self._clock.stamp()
            is_due = self.rules.is_unlock_time(now) and not self.suspension()
            if is_due and not self.door.stands_unlocked:
                self.door.stands_unlocked, self._period_checked = True, now
                self._reports.note(Record(Outcome.PERIOD_BEGAN))
        return None

    def unlock_for(self, act: Act) -> None:
        if self._home.settings.panel:
            raise HandgateError("the panel works this door's lock: unlock it there")
        self._home.journal.note(act, Outcome.UNLOCKED)
        self._unlock()

    def settle(self) -> None:
        self._note_suspension()
        self._check_period()
        now = self._clock.monotonic()
        lease = LEASE_SECONDS if self.door.stands_unlocked else 0
        self._relay.hold_until(now + max(self.door.pulse_left(now), lease))
        before, self.alarms = self.alarms, self.door.alarms(now)
        for output, causes in self._causes.items():
            if bool(causes & before) != (on := bool(causes & self.alarms)):
                self._hardware.pins.write(output, on)
        for alarm in sorted((before ^ self.alarms) & _LASTING):
            ended = Record(Outcome.ALARM_ENDED, None, {"alarm": alarm})
            self._reports.note(Record(Outcome(alarm)) if alarm in self.alarms else ended)

    def keep_tamper(self) -> None:
        """Across a power cut. Call it once the backlog has had its turn."""
        if (is_waiting := self._reports.holds(Outcome.TAMPER)) != self._is_marked:
            with suppress(HandgateError, OSError):
                if is_waiting:
                    write_private(self._mark, b"")
                else:
                    self._mark.unlink(missing_ok=True)
                self._is_marked = is_waiting

    def _unlock(self) -> None:
        self._note_suspension()
        now = self._clock.monotonic()
        self.door.unlock(now)
        self._relay.hold_until(now + self.door.pulse_left(now))

    def _is_tamper_recorded(self) -> bool:
        with suppress(HandgateError):
            is_waiting = self._reports.holds(Outcome.TAMPER)
            return is_waiting or self._home.journal.suspension() is Refusal.TAMPER
        return False

    def _note_suspension(self) -> None:
        with suppress(HandgateError):  # the next visit meets the same fault, and reports it
            before, self.suspended = self.suspended, self.suspension()
            if self.suspended not in (None, before):
                self._end_period(str(self.suspended))
                self.door.lock(self._clock.monotonic())

    def _check_period(self) -> None:
        if not (before := self._period_checked):
            return None
        self._period_checked = now = self._clock.stamp()
        if abs((now.utc - before.utc).total_seconds() - now.seconds_since(before)) > STEP_SECONDS:
            return self._end_period("the clock was set")
        try:
            if not self.rules.is_unlock_time(now):
                self._end_period("its time is over" if now.trusted else Refusal.NO_CLOCK)
        except HandgateError as error:
            self._end_period(str(error))
        return None

    def _end_period(self, reason: str) -> None:
        if self.door.stands_unlocked:
            self.door.end_period(self._clock.monotonic())
            self._period_checked = None
            self._reports.note(Record(Outcome.PERIOD_ENDED, None, {"reason": reason}))
