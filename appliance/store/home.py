"""The folder that holds one terminal."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from pydantic import ValidationError

from appliance.access.records import Act, Outcome
from appliance.access.rules import Rules
from appliance.access.settings import Settings
from appliance.errors import HandgateError, NewerError
from appliance.files.private import write_private
from appliance.files.text import read_bytes
from appliance.files.toml import read_toml, toml_text
from appliance.geometry.rig import Rig
from appliance.store.accounts import Accounts
from appliance.store.calendar import Calendar
from appliance.store.console_codes import ConsoleCodes
from appliance.store.database import Database
from appliance.store.doors import Doors
from appliance.store.galleries import Galleries
from appliance.store.health import Health
from appliance.store.invitation import Invitation
from appliance.store.journal import Journal
from appliance.store.links import Links
from appliance.store.lockouts import Lockouts
from appliance.store.matchers import Matchers
from appliance.store.membership import Membership
from appliance.store.people import People
from appliance.store.templates import Templates
from appliance.store.timebook import Timebook
from appliance.store.vault import KEY_BYTES, Vault

CONFIG, RIG, KEY, DATABASE = "config.toml", "rig.toml", "master.key", "handgate.db"
WIRING, PANEL_KEY = "wiring.toml", "osdp.key"
CONSOLE, BACKUP_KEY = "console.toml", "backup.key"
LOCK_TRIES = 10


@dataclass(frozen=True)
class Home:
    folder: Path
    settings: Settings
    people: People
    templates: Templates
    calendar: Calendar
    lockouts: Lockouts
    invitation: Invitation
    journal: Journal
    timebook: Timebook
    matchers: Matchers
    galleries: Galleries
    health: Health
    accounts: Accounts
    console_codes: ConsoleCodes
    doors: Doors
    links: Links
    membership: Membership
    database: Database
    vault: Vault

    @cached_property
    def rig(self) -> Rig:
        """Only what measures a hand asks, so a damaged one holds up nothing else."""
        return read_rig(self.folder)

    @property
    def rules(self) -> Rules:
        return Rules(self.settings, self.calendar, self.doors.admits)


class InUseError(HandgateError):
    pass


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Two daemons would fight over one relay."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if not _locks(descriptor, fcntl.LOCK_EX):
            raise InUseError(
                f"a terminal is already running in {folder}; `sudo systemctl stop handgate` stops"
                " an installed one"
            )
        yield
    finally:
        os.close(descriptor)


@contextmanager
def linking(folder: Path) -> Iterator[None]:
    """Two processes would deliver each event twice."""
    with (folder / KEY).open("rb") as file:
        for _ in range(LOCK_TRIES):  # `is_linking` holds it for an instant
            if _locks(file, fcntl.LOCK_EX):
                break
            time.sleep(0.02)
        else:
            raise InUseError(
                f"`handgate links run` is at work in {folder}; `sudo systemctl stop handgate-links`"
                " stops an installed one"
            )
        yield


def is_linking(folder: Path) -> bool:
    with (folder / KEY).open("rb") as file:
        return not _locks(file, fcntl.LOCK_SH)


def _locks(file: IO[bytes] | int, how: int) -> bool:
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def create_home(folder: Path, settings: Settings, rig: Rig) -> None:
    contents = {
        KEY: os.urandom(KEY_BYTES),
        DATABASE: b"",
        RIG: toml_text(rig).encode(),
        CONFIG: toml_text(settings).encode(),
    }
    try:
        for name in contents:
            if (folder / name).exists():
                raise HandgateError(
                    f"{folder} already holds a terminal's {name}; nothing was changed"
                )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, content in contents.items():
            write_private(folder / name, content)
    except OSError as error:
        raise HandgateError(f"cannot make a terminal in {folder}: {error.strerror}") from error
    with closing(Database(folder / DATABASE)) as database:
        Journal(database, Vault(contents[KEY])).begin()
        Invitation(database, folder).issue()


def _check_database(folder: Path) -> None:
    if not (folder / DATABASE).exists():
        remedy = (
            "restore it" if (folder / KEY).exists() else "run `handgate setup`, or `handgate init`"
        )
        raise HandgateError(f"{folder / DATABASE} is missing: {remedy}")
    if (folder / DATABASE).stat().st_size == 0:  # SQLite would take it for a new one
        raise HandgateError(f"{folder / DATABASE} is empty: its people and events are gone")


def read_settings(folder: Path) -> Settings:
    if not (folder / CONFIG).exists():
        raise HandgateError(f"{folder / CONFIG} is missing: `handgate setup` writes one")
    try:
        return read_toml(folder / CONFIG, Settings)
    except HandgateError as error:
        if isinstance(error.__cause__, ValidationError):  # a slip, which the message names
            raise
        raise type(error)(f"{error}; or `handgate restore` takes it alone from a backup") from error


def read_key(folder: Path, database: Database) -> Vault:
    """With another key, what was then written could never be read with the right one."""
    key = read_bytes(folder / KEY, 1 << 20) if (folder / KEY).exists() else b""
    if len(key) == KEY_BYTES and (vault := Vault(key)).check == key_check_of(database):
        return vault
    fault = "damaged, or is another terminal's" if (folder / KEY).exists() else "missing"
    raise HandgateError(
        f"{folder / KEY} is {fault}: `handgate restore` takes the key alone from any of its backups"
    )


def key_check_of(database: Database) -> bytes:
    return bytes(database.value("SELECT key_check FROM terminal") or b"")


def read_rig(folder: Path) -> Rig:
    try:
        return read_toml(folder / RIG, Rig)
    except NewerError:
        raise
    except HandgateError as error:
        raise HandgateError(f"{error}; `handgate calibrate` writes a new one") from error


def write_rig(folder: Path, rig: Rig, journal: Journal, act: Act) -> None:
    journal.note(act, Outcome.CALIBRATED, rig=rig.digest)
    write_private(folder / RIG, toml_text(rig).encode())


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """For whoever is mending the settings or the rig."""
    with _opened(folder) as (database, vault):
        yield Journal(database, vault)


@contextmanager
def open_home(folder: Path, settings: Settings | None = None) -> Iterator[Home]:
    with _opened(folder) as (database, vault):
        settings = settings or read_settings(folder)
        journal, templates = Journal(database, vault), Templates(database, vault)
        matchers = Matchers(database, journal, partial(read_rig, folder))
        yield Home(
            folder,
            settings,
            People(database, vault, journal, templates, settings),
            templates,
            Calendar(database, journal),
            Lockouts(database, vault, journal),
            Invitation(database, folder),
            journal,
            Timebook(database, journal, settings),
            matchers,
            Galleries(templates, matchers),
            Health(database),
            Accounts(database, journal),
            ConsoleCodes(database, vault, journal),
            Doors(database, journal),
            Links(database, vault, journal),
            Membership(database),
            database,
            vault,
        )


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[Database, Vault]]:
    _check_database(folder)
    with closing(Database(folder / DATABASE)) as database:
        yield database, read_key(folder, database)
