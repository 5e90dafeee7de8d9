"""Every speed figure, in one run. It fails if a target is missed. Usage: speed.py PHOTOS"""

import os
import sys
from pathlib import Path

import aam_fit
import commands
import console
import door
import everything
import identify
import many_doors
import photos
import timesheet

from appliance.vision.runtime import prepare_process


def main(folder: Path) -> None:
    cores = os.sched_getaffinity(0)
    prepare_process()
    os.sched_setaffinity(0, {min(cores)})
    met = [*aam_fit.main(folder), *photos.main(folder), *identify.main()]
    os.sched_setaffinity(0, cores)  # the daemon has two processes, and a Pi has four cores
    met += [*door.main(), *commands.main(folder), *timesheet.main(), *console.main()]
    met += many_doors.main()
    everything.main()
    if not all(met):
        sys.exit(f"{met.count(False)} of {len(met)} targets were missed.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
