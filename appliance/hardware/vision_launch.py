"""Starts the vision process. A command does so first, so that the two load side by side."""

import subprocess
import sys
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple

# Not multiprocessing's way, which adds a third process and imports the daemon's program again.
COMMAND = (sys.executable, "-P", "-m", "appliance.hardware.vision_process")


class Launch(NamedTuple):
    process: subprocess.Popen[bytes]
    pipe: Connection  # the process ends when this is closed


def launch() -> Launch:
    pipe, far_end = Pipe()
    with far_end:  # in a group of its own, because Ctrl-C is the daemon's to handle
        return Launch(subprocess.Popen(COMMAND, stdin=far_end.fileno(), process_group=0), pipe)
