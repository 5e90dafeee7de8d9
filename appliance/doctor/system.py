"""The checks that touch no device: stored data, disk, clock, permissions and calibration."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from appliance.access.settings import Settings
from appliance.access.stamp import ClockSource
from appliance.daemon.service import check_fit_for_a_door, check_settings_fit, read_wiring
from appliance.daemon.storage import LOW_DISK_BYTES
from appliance.doctor.findings import Caution, Finding, ailing, checked
from appliance.errors import HandgateError
from appliance.files.models import check_models
from appliance.files.private import why_unwritable
from appliance.files.toml import read_toml
from appliance.geometry.ailments import Ailment
from appliance.hardware.clock import SystemClock
from appliance.links import status
from appliance.store.database import check_whole
from appliance.store.home import CONFIG, DATABASE, KEY, RIG, WIRING, Home, open_home, read_rig

MODULES = Path("/sys/module")


def findings(folder: Path) -> Iterator[Finding]:
    yield checked("permissions", lambda: _permissions(folder))
    yield checked("store", lambda: _store(folder))
    yield checked("models", _models)
    yield checked("access", lambda: _access(folder))
    yield checked("links", lambda: _links(folder))
    yield checked("disk", lambda: _disk(folder))
    yield checked("clock", lambda: _clock(folder))
    yield checked("wiring", lambda: _wiring(folder))
    yield checked("calibration", lambda: _calibration(folder))


def _permissions(folder: Path) -> str:
    owner, files = folder.owner(), [folder / x for x in (CONFIG, RIG, WIRING, KEY, DATABASE)]
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise HandgateError(f"{folder} belongs to {owner}: run this with sudo")
    for path in filter(Path.exists, files):
        if path.owner() != owner:
            raise HandgateError(f"{path} is not {owner}'s: sudo chown {owner}: {path}")
        if path.name in (KEY, DATABASE) and stat.S_IMODE(path.stat().st_mode) != 0o600:
            raise HandgateError(f"{path} must be for its owner alone: sudo chmod 600 {path}")
    return f"only {owner} can read the key and the templates"


def _store(folder: Path) -> str:
    with open_home(folder) as home:
        check_whole(folder / DATABASE)
        unopened = [str(home.people.id_of(each)) for each in home.templates.damaged()]
        enrolled = len(home.templates.owners())
    if unopened:
        raise Caution(f"these IDs must enrol again: {', '.join(unopened[:20])}")
    return f"sound; people enrolled: {enrolled:,}"


def _models() -> str:
    check_models()
    return "each matches its checksum"


def _access(folder: Path) -> str:
    """Whatever would keep people out, although every part works."""
    _caution_for(folder, _troubles)
    return "an administrator can sign in, and entry is not suspended"


def _troubles(home: Home) -> Iterator[str]:
    settings, now = home.settings, SystemClock(home.journal.last_trusted_time()).stamp()
    if home.rules.bars_for_its_clock(home.people, now):
        yield "nothing vouches for the time, so whoever has dates or a schedule is refused"
    if home.invitation.stands(now):
        yield "the button inside the case will enrol an administrator: do that now"
    elif not home.people.administrators():
        yield "no administrator can sign in: run `handgate recover`"
    if suspension := home.journal.suspension():
        yield f"entry is suspended ({suspension}) until `handgate door clear`"
    if settings.takes_a_hand_alone and len(home.templates.owners()) > settings.visit.most_searched:
        yield f"a hand alone is refused among over {settings.visit.most_searched} people"
    for person in home.people:
        try:
            home.people.check_fit(person.id)
        except HandgateError as error:
            yield str(error)
            return


def _links(folder: Path) -> str:
    _caution_for(folder, lambda home: (text for _, text in status.troubles(home)))
    with open_home(folder) as home:
        count = len(home.links.all())
    return f"all are delivering ({count})" if count else "there is none"


def _caution_for(folder: Path, find: Callable[[Home], Iterator[str]]) -> None:
    try:
        with open_home(folder) as home:
            troubles = list(find(home))
    except HandgateError as error:
        raise Caution("it needs the store") from error
    if troubles:
        raise Caution("; ".join(troubles))


def _disk(folder: Path) -> str:
    if cause := why_unwritable(folder):
        raise ailing(Ailment.UNWRITABLE, cause)
    if (free := shutil.disk_usage(folder).free) < LOW_DISK_BYTES:
        raise ailing(Ailment.DISK_FULL, f"{free >> 20} MB free")
    return f"{free >> 20:,} MB free"


def _clock(folder: Path) -> str:
    try:
        with open_home(folder) as home:
            last_trusted = home.journal.last_trusted_time()
    except HandgateError:  # the store's own check has said why
        last_trusted = None
    clock = SystemClock(last_trusted)
    source = (now := clock.stamp()).source
    if clock.has_jumped():
        moments = f"{now.utc:%Y-%m-%d %H:%M} UTC, after an event at {last_trusted:%Y-%m-%d %H:%M}"
        raise ailing(Ailment.CLOCK_JUMPED, f"it says {moments}")
    if source is ClockSource.NONE:
        raise Caution(
            "nothing vouches for the time, and events say so: connect the network and run"
            " `sudo timedatectl set-ntp true`, or fit a real-time clock with a battery"
        )
    return "set by NTP" if source is ClockSource.NTP else "kept by the real-time clock"


def _wiring(folder: Path) -> str:
    wiring = read_wiring(folder)
    check_settings_fit(wiring, read_toml(folder / CONFIG, Settings))
    if (lock := wiring.lock) is None:
        return "the panel works the lock" if wiring.panel else "no lock"
    # A kernel has the drivers of several models, and strict_gpiod changes only that of its own.
    settings = MODULES.glob("pinctrl_*/parameters/persist_gpio_outputs")
    if {each.read_text().strip() for each in settings} == {"Y"}:
        raise HandgateError(
            "the kernel would leave the relay on after a crash: config.txt needs"
            " dtparam=strict_gpiod, which `sudo make install` adds; then reboot"
        )
    return f"a {lock.kind}, whose relay is on when GPIO{lock.pin} is {lock.relay_on}"


def _calibration(folder: Path) -> str:
    rig = read_rig(folder)
    if not (folder / WIRING).exists():
        raise HandgateError("run `handgate setup`, then `handgate calibrate`")
    check_fit_for_a_door(read_wiring(folder), rig)
    if rig.camera is None:
        raise Caution("the rig has only a scale: run `handgate calibrate`")
    mirror = "with" if rig.mirror else "without"
    return f"the lens is {rig.camera.position[2]:.0f} mm above the board, {mirror} a mirror"
