"""handgate confirm-clock"""

from pathlib import Path

from appliance.cli.acting import act_now
from appliance.cli.common import say
from appliance.store.home import open_journal


def confirm(folder: Path) -> None:
    with open_journal(folder) as journal:
        journal.confirm_clock(act := act_now())
    say(f"It is now {act.stamp.utc:%Y-%m-%d %H:%M} UTC.")
    if not act.stamp.trusted:
        say("Events stay marked until NTP or a real-time clock vouches for that.")
