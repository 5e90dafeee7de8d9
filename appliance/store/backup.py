"""A terminal as one encrypted file: its database, with the folder's other files in a table of it.

The wiring is left behind. On another unit, the wrong relay polarity would hold the door open.
"""

import dataclasses
import os
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from appliance.access.records import Act, Outcome
from appliance.access.stamp import ClockSource, Stamp
from appliance.errors import HandgateError
from appliance.files.private import put_in_place, replacing, write_private
from appliance.files.sealed import seal, unseal
from appliance.files.toml import read_toml
from appliance.geometry.rig import Rig
from appliance.store.database import Database
from appliance.store.drafts import draft_folder
from appliance.store.home import (
    CONFIG,
    DATABASE,
    KEY,
    RIG,
    Home,
    exclusively,
    key_check_of,
    linking,
    open_home,
    read_key,
    read_settings,
)

CARRIED = (CONFIG, RIG, KEY)
_ASIDE = "replaced-"


class Restored(NamedTuple):
    people: int
    kept_own_rig: bool
    set_aside: Path | None  # what was there before
    is_in_a_site: bool


def check_destination(path: Path) -> None:
    if path.exists():
        raise HandgateError(f"{path} already exists: choose another name")
    if not path.parent.is_dir():
        raise HandgateError(f"{path.parent} is not a folder")


def size_of(home: Home) -> int:
    return sum(each.stat().st_size for each in home.folder.glob(f"{DATABASE}*"))


def back_up(home: Home, path: Path, key: bytes, act: Act) -> None:
    """Of one instant, even while the terminal runs."""
    check_destination(path)
    with draft_folder(home.folder, 2 * size_of(home)) as drafts:
        list(home.database.rows("VACUUM INTO ?", str(drafts / DATABASE)))  # no erased page goes
        with closing(Database(drafts / DATABASE)) as copy, copy.transaction() as connection:
            connection.execute("CREATE TABLE carried (name TEXT, content BLOB) STRICT")
            files = ((name, (home.folder / name).read_bytes()) for name in CARRIED)
            connection.executemany("INSERT INTO carried VALUES (?, ?)", files)
        with (drafts / DATABASE).open("rb") as plain, replacing(path) as sealed:
            seal(plain, sealed, key)
    home.journal.note(act, Outcome.BACKED_UP)


def restore(
    path: Path, folder: Path, passphrase: str, act: Act, replace: bool
) -> Restored | list[str]:
    """Nothing changes until the backup has opened whole. It may need to mend only some files."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    links = linking(folder) if (folder / KEY).exists() else nullcontext()
    with exclusively(folder), links, draft_folder(folder, path.stat().st_size) as drafts:
        write_private(drafts / DATABASE, b"")
        with path.open("rb") as sealed, (drafts / DATABASE).open("wb") as plain:
            unseal(sealed, plain, passphrase)
        _unpack(drafts)
        with open_home(drafts) as home:
            damaged = _damaged_files(folder, home)
            home.journal.renew_epoch()
            # Nothing has yet compared the clock with the backup's last event.
            unvouched = dataclasses.replace(act.stamp, source=ClockSource.NONE)
            home.journal.note(act._replace(stamp=unvouched), Outcome.RESTORED)
        for name in damaged:  # also for what is set aside, whose punches are still to be taken out
            if name == CONFIG and (folder / name).exists():  # it may have only a slip
                write_private(folder / f"{name}.damaged", (folder / name).read_bytes())
            write_private(folder / name, (drafts / name).read_bytes())
        if damaged and not replace:
            return damaged
        if not replace and (there := _people_in(folder)):
            raise HandgateError(
                f"{folder} has people of its own ({there:,}): --replace sets them aside"
            )
        backups_site = _site_of(drafts)
        if _site_of(folder) not in (None, backups_site):
            raise HandgateError(
                "this terminal is in a site, and the backup is not of that site, so removals would"
                " no longer reach it: run `handgate site leave` first, and join again afterwards"
            )
        people = _people_in(drafts)
        keeps_rig = _is_calibrated(folder)
        names = [name for name in CARRIED if not (name == RIG and keeps_rig)]
        aside = _set_aside(folder, names, act.stamp)
        if aside and keeps_rig:  # or it would not open
            write_private(aside / RIG, (folder / RIG).read_bytes())
        for name in (*names, DATABASE):  # until the last is there, the terminal will not start
            put_in_place(drafts / name, folder / name)
    return Restored(people, keeps_rig, aside, bool(backups_site))


def set_aside_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{_ASIDE}*"))


def _unpack(folder: Path) -> None:
    with closing(Database(folder / DATABASE)) as database, database.transaction() as connection:
        carried = dict(connection.execute("SELECT name, content FROM carried"))
        is_whole = database.value("PRAGMA quick_check(1)") == "ok"
        is_whole &= database.value("SELECT count(*) FROM terminal") == 1
        if not (is_whole and all(isinstance(carried.get(x), bytes) for x in CARRIED)):
            raise HandgateError("the backup was damaged when it was made: use another")
        for name in CARRIED:
            write_private(folder / name, carried[name])
        connection.execute("DROP TABLE carried")
        connection.execute("DELETE FROM tokens")  # some may have been revoked since
        connection.execute("UPDATE unsent SET is_restored = 1")
        connection.execute("UPDATE terminal SET console_code = NULL")


def _damaged_files(folder: Path, backup: Home) -> list[str]:
    """Beside a database that the backup was made from."""
    damaged = {KEY, CONFIG}
    with suppress(HandgateError), closing(Database(folder / DATABASE)) as database:
        with suppress(HandgateError):
            read_key(folder, database)
            damaged.remove(KEY)
        with suppress(HandgateError):
            read_settings(folder)
            damaged.remove(CONFIG)
        if key_check_of(database) == backup.vault.check:
            return sorted(damaged)
    return []


def _people_in(folder: Path) -> int:
    """A store that cannot be read is what a restore is for."""
    with suppress(HandgateError), closing(Database(folder / DATABASE)) as database:
        return int(database.value("SELECT count(folded_id) FROM people"))
    return 0


def _site_of(folder: Path) -> str | None:
    with suppress(HandgateError), closing(Database(folder / DATABASE)) as database:
        return database.value("SELECT id FROM site") or None
    return None


def _is_calibrated(folder: Path) -> bool:
    with suppress(HandgateError):
        return read_toml(folder / RIG, Rig).exposure is not None
    return False


def _set_aside(folder: Path, names: list[str], stamp: Stamp) -> Path | None:
    old = [*sorted(folder.glob(f"{DATABASE}*")), *filter(Path.exists, (folder / x for x in names))]
    if not old:
        return None
    aside = Path(mkdtemp(prefix=f"{_ASIDE}{stamp.utc:%Y-%m-%d}-", dir=folder))
    if os.geteuid() == 0:  # or the service could not send what it holds to the site
        os.chown(aside, folder.stat().st_uid, folder.stat().st_gid)
    for path in old:
        path.rename(aside / path.name)
    return aside
