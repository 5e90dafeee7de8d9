"""Each fault has a safe outcome, shows on the device and in `doctor`, and clears with its cause."""

import os
import random
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from appliance.access.alarms import Switch
from appliance.access.records import Outcome
from appliance.daemon import control
from appliance.files.models import AAM, BUNDLED, LOCATOR, MATCHER
from appliance.geometry.ailments import Ailment
from appliance.store.home import CONFIG, DATABASE, KEY, RIG, open_home
from appliance.store.journal import Wanted
from appliance.terminal.prompts import ADVICE, Prompt
from appliance.terminal.punching import KEPT, NOT_KEPT
from tests.pi.bench import in_a_thread, until
from tests.soak.dials import Sensor
from tests.soak.outside import PINS, RED, RELAY, SEED, WIRED
from tests.soak.visitors import visit

YEAR = 365 * 86_400


class Attendant:
    def __init__(self, pi, terminal):
        self.pi, self.terminal = pi, terminal

    def visit(self, punch=None):
        return visit(self.pi, self.terminal, 2, 2, punch)

    def sees(self, ailment, check, words=None):
        self.terminal.shows(f"{Prompt.NEEDS_CARE.value}: {ADVICE[ailment]}")
        self.pi.pulses()
        until(lambda: len(self.pi.header.history(RED)) > 2)
        assert (words or ailment) in self.pi.doctor().get(check, "")

    def is_kept_out(self):
        self.pi.pulses()
        assert self.visit() in (Prompt.FAULT, Prompt.PLACE_AGAIN)
        self.terminal.type("*")
        assert not self.pi.pulses()

    def can_leave(self):
        self.pi.header.ground(PINS[Switch.EXIT], True)
        until(lambda: self.pi.header.history(RELAY))
        self.pi.header.ground(PINS[Switch.EXIT], False)
        until(lambda: not self.pi.header.level(RELAY))
        assert self.pi.pulses() == 1

    def finds_all_well(self):
        self.pi.await_camera(self.terminal)
        until(self._is_well_soon)
        self.terminal.shows(Prompt.READY.value)
        assert self.pi.doctor() == {}
        assert self.visit() is Prompt.ACCEPTED

    def _is_well_soon(self):
        """Its waits are of minutes. It skips less than the silence that a camera is allowed."""
        self.pi.dials.skipped += 2
        time.sleep(0.1)
        status = control.ask(self.pi.home)
        return status.camera_is_ready and not (status.ailments or status.camera_fault)


@contextmanager
def attended(pi, is_ready=True):
    with pi.ready() if is_ready else pi.running() as terminal:
        if is_ready:
            terminal.prompt(Prompt.READY)
        yield Attendant(pi, terminal)


def journal(pi, *outcomes):
    with open_home(pi.home) as home:
        assert list(home.journal.faults()) == []
        return list(home.journal.entries(Wanted(outcomes=outcomes)))


def damage(path, harm):
    """In place. What it returns mends it."""
    sound = path.read_bytes()
    path.write_bytes(harm(sound))

    def mend():
        with path.open("r+b") as file:
            file.write(sound)

    return mend


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0x80]) + content[middle + 1 :]


def emptied(_):
    return b""


def scrambled(content):
    return random.Random(SEED).randbytes(len(content))


def test_a_disk_that_is_nearly_full(pi, card):
    with attended(pi) as attendant:
        card.become("nearly full")
        attendant.sees(Ailment.DISK_FULL, "disk")
        assert attendant.visit() is Prompt.ACCEPTED
        card.become("sound")
        attendant.finds_all_well()


@pytest.mark.parametrize("state", ["full", "read-only"])
def test_a_disk_that_stops_taking_writes(pi, card, state):
    with attended(pi) as attendant:
        card.become(state)
        attendant.is_kept_out()
        assert attendant.visit("in") is Prompt.FAULT
        assert NOT_KEPT in attendant.terminal.last_line
        attendant.sees(Ailment.UNWRITABLE, "disk")
        attendant.can_leave()
        card.become("sound")
        attendant.finds_all_well()
    assert len(journal(pi, Outcome.PUNCH)) == len(journal(pi, Outcome.EXIT_REQUEST)) == 1


@pytest.mark.parametrize("state", ["full", "read-only"])
def test_a_disk_that_takes_none_at_a_start(pi, card, state):
    card.become(state)
    with attended(pi, is_ready=False) as attendant:
        attendant.terminal.shows(f"Out of order: {Ailment.UNWRITABLE}")
        assert Ailment.UNWRITABLE in pi.doctor()["disk"]
        attendant.can_leave()
        card.become("sound")
        attendant.finds_all_well()


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        (DATABASE, emptied),
        (DATABASE, scrambled),
        (DATABASE, lambda content: content[: len(content) // 2]),
        (KEY, emptied),
        (KEY, flipped),
        (CONFIG, flipped),
    ],
)
def test_a_store_that_will_not_open(pi, name, harm):
    mend = damage(pi.home / name, harm)
    with attended(pi, is_ready=False) as attendant:
        attendant.terminal.shows(f"Out of order: {name}")
        assert name in pi.doctor()["store"]
        pi.place(2)
        attendant.terminal.type("2#")
        time.sleep(1)
        pi.lift()
        assert (len(pi.header.history(RED)) > 2, pi.pulses()) == (True, 0)
        if name != CONFIG:  # which says whether the exit button is to unlock
            attendant.can_leave()
        mend()
        attendant.finds_all_well()
    assert len(journal(pi, Outcome.ENROLLED)) == 4


def test_a_case_that_is_opened_while_nothing_can_be_written_is_remembered(pi, card):
    card.become("read-only")
    with pi.running() as terminal:
        terminal.shows("Out of order")
        for is_shut in (False, True):
            pi.header.ground(PINS[Switch.TAMPER], is_shut)
            time.sleep(1)
        card.become("sound")
        terminal.shows("No entry: The case has been opened")


@pytest.mark.parametrize("table", ["people", "templates", "events", "tries"])
def test_a_damaged_page_of_the_database(pi, table):
    with closing(sqlite3.connect(pi.home / DATABASE)) as database:
        query = "SELECT (rootpage - 1) * 4096 FROM sqlite_schema WHERE name = ?"
        [(offset,)] = database.execute(query, (table,))
    with (pi.home / DATABASE).open("r+b", buffering=0) as file:
        sound = os.pread(file.fileno(), 4096, offset)
        os.pwrite(file.fileno(), scrambled(sound), offset)
        with attended(pi, is_ready=False) as attendant:
            pi.await_camera(attendant.terminal)
            pi.place(3)
            attendant.terminal.type("2#")
            attendant.terminal.prompt(Prompt.FAULT)
            pi.lift()
            attendant.sees(Ailment.DAMAGED_DATABASE, "store", "`handgate restore`")
            attendant.can_leave()
            os.pwrite(file.fileno(), sound, offset)
            attendant.finds_all_well()


def test_a_database_that_is_deleted_under_the_terminal_takes_no_punch(pi):
    with attended(pi) as attendant:
        (pi.home / DATABASE).unlink()
        pi.place(2)
        attendant.terminal.type("+2#")
        lines = attendant.terminal.rest()
    assert not [x for x in lines if x.startswith("In:") or KEPT in x]
    assert "has been deleted or replaced" in lines[-1]


def test_a_database_that_is_replaced_under_the_terminal_is_not_spoilt(pi):
    shutil.copy(pi.home / DATABASE, pi.home / "older")
    with attended(pi) as attendant:
        assert attendant.visit("in") is Prompt.PUNCHED_IN
        (pi.home / "older").replace(pi.home / DATABASE)
        attendant.terminal.rest()
    assert (pi.doctor().get("store"), len(journal(pi))) == (None, 8)


def test_a_file_that_decays_with_no_change_of_date(pi, card):
    with attended(pi) as attendant:
        time.sleep(2)  # for its first self-check, which the skip would cut into
        card.decay(f"/home/{KEY}")
        pi.dials.skipped += 3600
        attendant.sees(Ailment.DAMAGED_FILE, "store", KEY)


@pytest.mark.parametrize("name", [KEY, RIG, CONFIG])
def test_a_file_that_is_damaged_under_the_terminal(pi, name):
    with attended(pi) as attendant:
        mend = damage(pi.home / name, flipped)
        attendant.sees(Ailment.DAMAGED_FILE, "calibration" if name == RIG else "store", name)
        assert attendant.visit() is Prompt.ACCEPTED  # it still has the sound one
        mend()
        attendant.finds_all_well()


@pytest.mark.parametrize("name", [RIG, LOCATOR, AAM, MATCHER])
def test_a_rig_or_model_that_is_damaged_at_a_start(pi, name):
    shutil.copytree(BUNDLED, pi.folder / "models")
    mend = damage((pi.home if name == RIG else pi.folder / "models") / name, flipped)
    with attended(pi, is_ready=False) as attendant:
        attendant.sees(Ailment.DAMAGED_FILE, "calibration" if name == RIG else "models", name)
        attendant.is_kept_out()
        assert attendant.visit("in") is Prompt.FAULT
        assert KEPT in attendant.terminal.last_line
        attendant.can_leave()
        mend()
        attendant.finds_all_well()


def test_a_frozen_camera(pi):
    with attended(pi) as attendant:
        (pi.folder / "hung").touch()
        attendant.is_kept_out()
        attendant.sees(Ailment.NO_CAMERA, "camera")
        (pi.folder / "hung").unlink()
        attendant.finds_all_well()


def test_a_camera_that_repeats_the_owners_hand(pi):
    pi.place(2)
    pi.dials.sensor = Sensor.REPEATING
    with attended(pi, is_ready=False) as attendant:
        attendant.sees(Ailment.NO_CAMERA, "camera", "repeats its pictures")
        attendant.is_kept_out()
        pi.dials.sensor = Sensor.SOUND
        attendant.finds_all_well()


def test_a_black_camera(pi):
    with attended(pi) as attendant:
        pi.dials.sensor = Sensor.BLACK
        attendant.is_kept_out()
        attendant.sees(Ailment.BLACK_PICTURE, "light")
        pi.dials.sensor = Sensor.SOUND
        attendant.finds_all_well()


@pytest.mark.parametrize("pin", [WIRED.pins.enrol_button, PINS[Switch.EXIT]])
def test_a_stuck_button(pi, pin):
    with attended(pi) as attendant:
        pi.header.ground(pin, True)
        time.sleep(1)
        pi.dials.skipped += 61
        attendant.sees(Ailment.STUCK_KEY, "pins")
        assert not pi.header.level(RELAY)
        assert attendant.visit() is Prompt.ACCEPTED
        pi.header.ground(pin, False)
        attendant.finds_all_well()


@pytest.mark.parametrize("switch", [Switch.CONTACT, Switch.EXIT])
def test_a_chattering_contact(pi, switch):
    def chatter(stop):
        while not stop.wait(0.1):
            pi.header.ground(PINS[switch], pi.header.level(PINS[switch]))

    with attended(pi) as attendant:
        with in_a_thread(chatter):
            attendant.sees(Ailment.CHATTER, "pins")
            before = len(journal(pi))
            pi.pulses()
            time.sleep(3)
            assert (pi.header.level(RELAY), pi.pulses(), len(journal(pi))) == (False, 0, before)
        pi.header.ground(PINS[switch], switch is Switch.CONTACT)
        attendant.finds_all_well()
    assert len(journal(pi, Outcome.FORCED)) == (switch is Switch.CONTACT)


def test_a_flood_of_wiegand_noise(pi):
    chance = random.Random(SEED)

    def flood(stop):
        while not stop.wait(0.02):
            lengths = chance.choices((3, 8, 26, 26, 34, 37, 200), k=5)
            pi.header.wiegand(*(f"{chance.getrandbits(x):0{x}b}" for x in lengths))

    with attended(pi) as attendant:
        with in_a_thread(flood):
            attendant.sees(Ailment.READER_NOISE, "reader")
            before = len(journal(pi))
            assert attendant.visit() is Prompt.ACCEPTED
            time.sleep(3)
            assert (len(journal(pi)), pi.pulses()) == (before + 1, 1)
        time.sleep(1)
        attendant.finds_all_well()


@pytest.mark.parametrize("years", [-30, -2, 1, 20])
@pytest.mark.parametrize("while_off", [False, True])
def test_a_clock_that_jumps_although_ntp_vouches_for_it(pi, years, while_off):
    with attended(pi) as attendant:
        assert attendant.visit() is Prompt.ACCEPTED
    pi.dials.error = years * YEAR * while_off
    with pi.ready() as terminal:
        attendant, pi.dials.error = Attendant(pi, terminal), years * YEAR
        attendant.sees(Ailment.CLOCK_JUMPED, "clock")
        since = time.time()
        pi.place(2)
        terminal.type("+2#")
        terminal.shows("Time to be confirmed")
        pi.lift()
        until_then, pi.dials.error = time.time(), 0
        attendant.finds_all_well()
    with open_home(pi.home) as home:
        [punch] = home.timebook.ledger(home.people.with_id("2").uuid, 0, 1 << 40).punches
        assert (since - 1 <= punch.at <= until_then + 1, home.people.counts()) == (True, (4, 4))


def test_a_unit_that_was_off_for_years_is_told_that_its_clock_is_right(pi):
    with attended(pi) as attendant:
        assert attendant.visit() is Prompt.ACCEPTED
    pi.dials.error = 3 * YEAR
    with pi.ready() as terminal:
        Attendant(pi, terminal).sees(Ailment.CLOCK_JUMPED, "clock", "handgate confirm-clock")
        pi.handgate("confirm-clock")
        Attendant(pi, terminal).finds_all_well()
    assert journal(pi, Outcome.ACCEPTED)[-1].stamp.trusted
