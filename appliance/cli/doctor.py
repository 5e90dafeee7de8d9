"""handgate doctor"""

import json
import os
import pwd
from collections.abc import Iterator
from pathlib import Path

from appliance.daemon.service import read_wiring
from appliance.doctor import devices, system
from appliance.doctor.findings import Finding
from appliance.errors import HandgateError
from appliance.files.toml import read_toml
from appliance.geometry.rig import Rig
from appliance.store.home import RIG


def run(folder: Path, as_json: bool) -> None:
    if not folder.is_dir():
        raise HandgateError(f"{folder} holds no terminal: run `handgate setup`")
    _become_owner_of(folder)
    failed = []
    for finding in _findings(folder):
        line = f"{finding.result:<8} {finding.check:<12} {finding.detail}"
        print(json.dumps(finding._asdict()) if as_json else line, flush=True)
        if finding.result == "failed":
            failed.append(finding.check)
    if failed:
        raise HandgateError(f"failed: {', '.join(failed)}")


def _findings(folder: Path) -> Iterator[Finding]:
    yield from system.findings(folder)
    try:
        wiring, rig = read_wiring(folder), read_toml(folder / RIG, Rig)
    except (HandgateError, OSError):
        yield Finding("devices", "skipped", "they need the wiring and the rig")
    else:
        yield from devices.findings(folder, wiring, rig)


def _become_owner_of(folder: Path) -> None:
    """Root could open a device that the service cannot."""
    if os.geteuid() == 0 and folder.stat().st_uid != 0:
        owner = pwd.getpwnam(folder.owner())
        os.initgroups(owner.pw_name, owner.pw_gid)
        os.setgid(owner.pw_gid)
        os.setuid(owner.pw_uid)
