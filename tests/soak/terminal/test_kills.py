"""`handgate run` is killed a thousand times, and half of those times the power goes too."""

import random
import shutil
import signal
import sqlite3
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from itertools import count
from threading import Timer
from typing import NamedTuple

import pytest

from appliance.access.records import Outcome
from appliance.store import backup
from appliance.store.database import check_whole
from appliance.store.home import DATABASE, open_home
from appliance.store.schema import MIGRATIONS
from appliance.terminal.prompts import Prompt
from tests.acts import ACT
from tests.soak import inside, visitors
from tests.soak.outside import RELAY, SEED, EndedError
from tests.soak.stills import PEOPLE

ROUNDS, KILLS = 10, 100
ACTIVITIES = ("enrolment", "verification", "punching", "migration", "backup")
PASSPHRASE = "a soak's passphrase"
STRANGERS = range(1000, 10**6)  # IDs that nobody has


class Promise(NamedTuple):
    """The display said that this was done, between these moments."""

    outcome: Outcome
    typed_id: str
    since: float
    until: float


class Ordeal:
    def __init__(self, pi, card, seed, monkeypatch):
        self.pi, self.card, self.chance = pi, card, random.Random(seed)
        self.tally, self._monkeypatch = Counter(), monkeypatch
        self._promises, self._backups, self._restored = [], [], set()
        self._hands, self._names = {str(x): x for x in PEOPLE}, count()
        (pi.folder / "passphrase").write_text(PASSPHRASE)
        self._spans = {}
        for activity in ACTIVITIES:  # undisturbed, to learn how long each is
            self.live(activity)

    def live(self, activity):
        """Until it is killed, at one of the card's steps or at any instant."""
        pi, span = self.pi, self._spans.get(activity)
        pi.dials.skipped += 7200  # so that no lockout stands
        pi.dials.migrations += activity == "migration"
        pi.lift()
        pi.pulses()
        self._born = pi.dials.monotonic()
        with ExitStack() as stack, suppress(EndedError):
            commands = [terminal := stack.enter_context(pi.running())]
            stack.callback(self.card.kill_after, 0, ())
            if activity != "migration":
                pi.await_camera(terminal)
                assert not pi.header.level(RELAY), "the door was left unlocked"
            if activity == "backup":
                commands.append(stack.enter_context(closing(self._start_backup())))
            began, steps = time.monotonic(), self.card.steps()
            if span:
                self._arm(stack, commands, *span)
            getattr(self, f"_{activity}")(*commands)
            if not span:
                self._spans[activity] = time.monotonic() - began, self.card.steps() - steps
            while span:
                self._punching(terminal)
        assert terminal.process.exitcode == -signal.SIGKILL, terminal.last_line

    def recover(self, loses_power):
        self._pulses = self.pi.pulses()
        if loses_power:
            self.card.cut_power(self.chance.random())
            self.pi.power_on()
        elif self.pi.header.level(RELAY):
            self.tally["kills with the door unlocked"] += 1
            if self.chance.random() < 0.5:  # as systemd does; or else the next start must
                self.pi.handgate("lock")
                assert not self.pi.header.level(RELAY), "the door was left unlocked"

    def check(self):
        """A copy, so that the terminal still has to recover the card by itself."""
        shutil.rmtree(copy := self.pi.folder / "copy", ignore_errors=True)
        for path, content in self.card.files().items():
            (file := copy / path.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        _check_no_half_migration(copy / "home" / DATABASE)
        inside.be_a_later_release(self.pi.dials.migrations, self._monkeypatch.setattr)
        with open_home(copy / "home") as home:
            _check_whole(home)
            entries = list(home.journal.entries())
            self._check_promises(home, entries)
        recent = (each.record.outcome for each in entries if each.stamp.monotonic > self._born)
        accepts = sum(each is Outcome.ACCEPTED for each in recent)
        assert self._pulses <= accepts, "the door opened unrecorded"
        assert all((copy / name).exists() for name in self._backups), "a backup was lost"
        for file in sorted({*copy.glob("*.backup")} - self._restored):
            backup.restore(file, copy / file.stem, PASSPHRASE, ACT, replace=False)
            with open_home(copy / file.stem) as home:
                _check_whole(home)
            self._restored.add(file)

    def _check_promises(self, home, entries):
        moments = {}
        for entry in entries:
            kind = entry.record.outcome, home.people.id_of(entry.record.person)
            moments.setdefault(kind, []).append(entry.stamp.monotonic)
        for each in self._promises:
            kept = moments.get(each[:2], ())
            assert any(each.since <= x <= each.until for x in kept), f"lost: {each}"

    def _arm(self, stack, commands, seconds, steps):
        if self.chance.random() < 0.6:
            self.card.kill_after(self.chance.randint(1, steps), [x.pid for x in commands])
        else:
            kill = [each.process.kill for each in commands]
            timer = Timer(self.chance.uniform(0, seconds), lambda: [each() for each in kill])
            timer.start()
            stack.callback(timer.join)

    def _promised(self, outcome, typed_id, since):
        self._promises.append(Promise(outcome, typed_id, since, self.pi.dials.monotonic()))
        self.tally[f"acknowledged: {outcome}"] += 1

    def _someone(self):
        return *self.chance.choice(sorted(self._hands.items())), self.pi.dials.monotonic()

    def _enrolment(self, terminal):
        typed_id, since = str(self.chance.randrange(10, 20)), self.pi.dials.monotonic()
        hand = PEOPLE[int(typed_id) % len(PEOPLE)]
        assert visitors.enrol(self.pi, terminal, typed_id, hand) in visitors.ENROLLED
        self._promised(Outcome.ENROLLED, typed_id, since)
        self._hands[typed_id] = hand
        terminal.prompt(Prompt.READY)

    def _verification(self, terminal):
        typed_id, hand, since = self._someone()
        assert visitors.visit(self.pi, terminal, typed_id, hand) is Prompt.ACCEPTED
        self._promised(Outcome.ACCEPTED, typed_id, since)
        stranger = self.chance.choice(STRANGERS)
        assert visitors.visit(self.pi, terminal, stranger, hand) is Prompt.REJECTED

    def _punching(self, terminal):
        for direction, answer in (("in", Prompt.PUNCHED_IN), ("out", Prompt.PUNCHED_OUT)):
            typed_id, hand, since = self._someone()
            assert visitors.visit(self.pi, terminal, typed_id, hand, direction) is answer
            self._promised(Outcome.PUNCH, typed_id, since)

    def _migration(self, terminal):
        terminal.prompt(Prompt.READY)
        self.tally["migrations completed"] += 1
        if "migration" in self._spans:
            self.pi.await_camera(terminal)

    def _start_backup(self):
        self._name = f"{next(self._names)}.backup"
        passphrase = self.pi.folder / "passphrase"
        file = self.pi.home.parent / self._name
        return self.pi.start("backup", file, "--passphrase-file", passphrase)

    def _backup(self, terminal, command):
        self._punching(terminal)
        command.shows("Wrote")
        self._backups.append(self._name)
        self.tally["acknowledged: backup"] += 1


def _check_no_half_migration(path):
    with closing(sqlite3.connect(path)) as database:
        [(version,)] = database.execute("PRAGMA user_version")
        names = [x for (x,) in database.execute("SELECT name FROM sqlite_schema ORDER BY 1")]
        columns = [x[1] for x in database.execute("PRAGMA table_info(people)")]
    done = version - len(MIGRATIONS)
    assert [x for x in names if "copy_" in x] == [f"copy_{done}", f"of_copy_{done}"][: 2 * done]
    assert sum(x.startswith("added_") for x in columns) == done


def _check_whole(home):
    check_whole(home.folder / DATABASE)
    assert list(home.journal.faults()) == []
    enrolments = (x.record for x in home.journal.entries() if x.record.outcome is Outcome.ENROLLED)
    people = {each.uuid for each in home.people}
    assert people == {x.person for x in enrolments} == {uuid for uuid, _ in home.templates}
    keys = "SELECT count(*) FROM template_keys WHERE wrapped != zeroblob(length(wrapped))"
    assert home.people.counts() == (len(people), home.database.value(keys))


@pytest.mark.parametrize("number", range(ROUNDS))
def test_nothing_that_was_acknowledged_is_lost(pi, card, monkeypatch, note, number):
    ordeal = Ordeal(pi, card, f"{SEED} {number}", monkeypatch)
    for kill in range(KILLS):
        ordeal.live(ACTIVITIES[kill % len(ACTIVITIES)])
        ordeal.recover(loses_power := kill % 2)
        ordeal.check()
        ordeal.tally.update({"kills": 1, "power cuts": loses_power})
    assert ordeal.tally["kills with the door unlocked"]
    for each in ordeal.tally.items():
        note(*each)


def test_a_card_that_ignores_fsync_is_found_out(pi, card, monkeypatch):
    ordeal = Ordeal(pi, card, SEED, monkeypatch)
    card.become("lying")
    with pi.ready() as terminal:
        ordeal._punching(terminal)
    card.cut_power(1)  # this seed keeps nothing that is unsynced
    with pytest.raises(AssertionError, match="lost: Promise"):
        ordeal.check()
