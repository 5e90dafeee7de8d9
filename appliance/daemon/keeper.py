"""Gives the terminal its events, and carries out what it answers."""

import logging
from collections.abc import Callable
from contextlib import suppress

from appliance.access.alarms import Alarm
from appliance.access.records import Outcome, Record
from appliance.daemon import errands
from appliance.daemon.attempts import Attempts
from appliance.daemon.bells import Bells
from appliance.daemon.changes import CHANGED, check_unchanged, make
from appliance.daemon.entrance import Entrance
from appliance.daemon.relay import Relay
from appliance.daemon.reports import Reports
from appliance.daemon.views import ErrandState
from appliance.errors import HandgateError, PersonError
from appliance.geometry.ailments import Ailment
from appliance.hardware.interfaces import Hardware
from appliance.matching.adaptation import after_accept
from appliance.store.home import Home
from appliance.terminal.flow import Context
from appliance.terminal.machine import Terminal
from appliance.terminal.messages import (
    BELL,
    CANCEL,
    Action,
    Adapt,
    Admit,
    Compared,
    Count,
    Enrol,
    Errand,
    Event,
    Fault,
    Judge,
    Keep,
    Key,
    Make,
    Measured,
    PanelGranted,
    Raise,
    Sensed,
    Show,
    Tick,
    Unmeasured,
    Watch,
)
from appliance.terminal.outputs import Output, Signals
from appliance.terminal.prompts import ADVICE, PUNCH_HINTS, Prompt

BUSY_SECONDS = 0.25  # that the door loop waits for another process's write
CLOSING_SECONDS = 5.0

log = logging.getLogger(__name__)


class Keeper:
    def __init__(
        self,
        home: Home,
        hardware: Hardware,
        relay: Relay,
        watch: Callable[[Watch], None],
        board_ailment: Callable[[], Ailment | None],
    ) -> None:
        home.database.wait_at_most(BUSY_SECONDS)
        with suppress(HandgateError):  # the next visit meets the same fault, and reports it
            home.journal.renew_epoch()
        self.reports = Reports(home, hardware.clock)
        self.entrance = Entrance(home, hardware, relay, self.reports)
        self.ailments: list[Ailment] = []  # the gravest first
        self.attempts = Attempts(home, hardware.clock)
        self.errand: ErrandState | None = None
        self._home, self._hardware, self._watch = home, hardware, watch
        self._now, self._stamp = hardware.clock.monotonic, hardware.clock.stamp
        context = Context(
            home.settings,
            self._stamp,
            home.people,
            home.templates,
            home.calendar,
            home.timebook,
            self.entrance.rules,
            home.lockouts.tries,
            home.matchers.in_force,
            home.galleries.catch_up,
            board_ailment,
            self.entrance.suspension,
            lambda: home.invitation.stands(self._stamp()),
            lambda: self.reports.holds(Outcome.PUNCH),
        )
        self._terminal, self._signals = Terminal(context), Signals()
        self._bells = Bells(home, hardware.clock)
        self._adaptations: list[Adapt] = []
        self._levels: dict[Output, bool] = {}
        self._asked: Show | None = None  # by the terminal
        self._shown: Show | None = None

    @property
    def is_at_rest(self) -> bool:
        return self._asked == Show(Prompt.READY)

    @property
    def is_idle(self) -> bool:
        is_still = self._signals.is_still(self._now()) and self.entrance.is_still
        return self.is_at_rest and is_still and not self._levels.get(Output.BUZZER)

    @property
    def shown(self) -> Show:
        return self._shown or self._resting()

    def check_free(self) -> None:
        self.handle([])
        if not self._terminal.is_free:
            raise HandgateError("someone is using the terminal: try again in a moment")

    def begin(self, errand: Errand) -> None:
        self.check_free()
        self.errand = ErrandState(
            errand.by, errand.person.uuid if errand.person else None, errand.code
        )
        self._handle(errand)

    def cancel_errand(self) -> None:
        if self._errand_under_way:
            self._handle(Key(CANCEL))

    def handle(self, events: list[Event]) -> None:
        for event in (Tick(), *events):
            self._handle(event)

    def settle(self, ailments: list[Ailment]) -> None:
        """Brings every output up to date, and then does the writing that could wait."""
        self.ailments = ailments
        if self._bells.is_due():
            self.entrance.door.raise_alarm(Alarm.SHIFT_BELL, self._now())
        self.entrance.settle()
        if self.is_at_rest and self._shown != (resting := self._resting()):
            self._show(resting)
        for output, on in self._signals.levels(self._now()).items():
            if on != self._levels.get(output, False):
                self._hardware.pins.write(output, on)
                self._levels[output] = on
        self._store_adaptations()
        self.attempts.drop_old_pictures()
        if self.is_at_rest:
            self.attempts.write()
        self.reports.keep_up_with(self.ailments)
        self.reports.write()
        self.entrance.keep_tamper()

    def close(self) -> None:
        self._home.database.wait_at_most(CLOSING_SECONDS)
        self.reports.drain()
        self.attempts.write()

    def _handle(self, event: Event) -> None:
        if isinstance(event, Sensed):
            return self.entrance.sense(event)
        if event == Key(BELL):
            return self.entrance.door.raise_alarm(Alarm.BELL, self._now())
        if isinstance(event, PanelGranted) and self._shown and self._shown.prompt is Prompt.SENT:
            return self._show(Show(Prompt.ACCEPTED, self._shown.detail))
        if (errand := self._errand_under_way) and errands.gives_way(errand, event):
            self.cancel_errand()
        if isinstance(event, Measured | Unmeasured):
            self.attempts.begin(event)
        try:
            for action in self._terminal.handle(event, self._now()):
                self._perform(action)
                if errand := self._errand_under_way:
                    errands.follow(errand, action)
        except HandgateError as error:
            if isinstance(event, Fault):  # even "Out of order" has failed: start afresh
                raise
            self._handle(
                Fault(str(error), error.person if isinstance(error, PersonError) else None)
            )
        if (errand := self._errand_under_way) and self._terminal.is_free:
            errands.end(errand, None if self.is_at_rest else self._asked)
        return None

    @property
    def _errand_under_way(self) -> ErrandState | None:
        return self.errand if self.errand and self.errand.is_running else None

    def _perform(self, action: Action) -> None:
        match action:
            case Show():
                self._asked = action
                self._show(self._resting() if self.is_at_rest else action)
            case Watch():
                self._watch(action)
            case Record(Outcome.FAULT):
                self.reports.tell(action)
            case Record():
                self._home.journal.append(action, self._stamp())
            case Count(claim, tries):
                self._home.lockouts.put(claim, tries)
            case Judge():
                self._judge(action)
            case Compared():
                self.attempts.judge(action)
            case Raise(alarm, person):
                self.entrance.door.raise_alarm(alarm, self._now())
                self.reports.note(Record(Outcome(alarm), person))
                self.entrance.settle()
                self.reports.write()
            case Keep(record):
                self.reports.note(record)
                self.reports.write()
            case Admit(card):
                self.entrance.admit(card)
            case Adapt():
                self._adaptations.append(action)
            case Make(change):
                make(self._home, action, self._stamp())
                if isinstance(change, Enrol):
                    self.attempts.forget_margins_of(change.person.uuid)

    def _judge(self, judge: Judge) -> None:
        home, person = self._home, judge.proved
        with home.journal.recording(judge.record, now := self._stamp()):
            for count in judge.counts:
                home.lockouts.put(count.claim, count.tries)
            if person:
                check_unchanged(home, person)
                home.people.note_use(person.uuid, now)
                if judge.record.outcome is Outcome.ACCEPTED and self.entrance.refusal(person, now):
                    raise HandgateError(CHANGED)

    def _store_adaptations(self) -> None:
        templates, matchers = self._home.templates, self._home.matchers
        while self._adaptations:
            adaptation = self._adaptations.pop(0)
            try:
                if template := templates.of(adaptation.person):
                    matcher = matchers.in_force().tightened(adaptation.threshold)
                    learnt = after_accept(matcher, template, adaptation.measured)
                    templates.adapt(adaptation.person, learnt)
            except HandgateError as error:  # the old template still stands
                log.warning("a template was not updated: %s", error)

    def _resting(self) -> Show:
        entrance = self.entrance
        if Alarm.HELD_OPEN in entrance.alarms:
            return Show(Prompt.CLOSE_THE_DOOR)
        if entrance.suspended:
            return Show(Prompt.SUSPENDED, entrance.suspended.capitalize())
        if self.ailments:
            return Show(Prompt.NEEDS_CARE, ADVICE[self.ailments[0]])
        if entrance.door.stands_unlocked:
            return Show(Prompt.STANDS_UNLOCKED)
        if self._home.settings.household:
            return Show(Prompt.PRESS)
        return Show(Prompt.READY, PUNCH_HINTS[self._home.settings.serves])

    def _show(self, show: Show) -> None:
        self._shown = show
        self._signals.give(show.prompt, self._now())
        self._hardware.display.show(show.prompt.value, show.detail)
