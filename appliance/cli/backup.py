"""handgate backup, handgate restore"""

import sys
from pathlib import Path

from appliance.cli import questions
from appliance.cli.acting import act_now
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.files.sealed import sealing_key
from appliance.files.text import read_text
from appliance.store import backup
from appliance.store.home import WIRING, open_home


def back_up(folder: Path, path: Path, passphrase_file: Path | None) -> None:
    with open_home(folder) as home:
        backup.check_destination(path)
        key = sealing_key(_passphrase(passphrase_file, is_new=True))
        backup.back_up(home, path, key, act_now(home.journal))
    say(f"Wrote {path}. Nothing can open it without the passphrase.")


def restore(folder: Path, path: Path, passphrase_file: Path | None, replace: bool) -> None:
    if not path.is_file():
        raise HandgateError(f"{path} is not a file")
    done = backup.restore(path, folder, _passphrase(passphrase_file), act_now(), replace)
    if isinstance(done, list):
        say(f"Put back {' and '.join(done)}, and changed nothing else. Now run `handgate doctor`.")
        return
    say(f"Restored the settings, the journal and the people ({done.people:,}) into {folder}.")
    if done.is_in_a_site:
        say("It catches up with its site once it is started, and sends what it had not yet.")
    if done.set_aside and done.is_in_a_site:
        say(f"What was there is in {done.set_aside}. Leave that until it has caught up.")
    elif done.set_aside:
        say(
            f"What was there is in {done.set_aside}. Before you delete that, take out any punches"
            f" made since the backup: `handgate punches export --home {done.set_aside} --from DAY`."
        )
    if not (folder / WIRING).exists():
        say("A backup holds no wiring: run `handgate setup`.")
    if done.kept_own_rig:
        say("This unit keeps its own calibration.")
    else:
        say(
            "The calibration is the backup's. On another board or camera, run `handgate calibrate`."
        )


def _passphrase(file: Path | None, is_new: bool = False) -> str:
    """Spaces and a line's end round it are no part of it."""
    if file:
        return read_text(file, 1 << 20).strip()
    if not sys.stdin.isatty():
        raise HandgateError("with no terminal to ask at, give --passphrase-file")
    return questions.secret("Passphrase", is_new).strip()
