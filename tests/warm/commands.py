"""Runs a Python command in a process of its own, but with the slow imports already made.

Those are most of a short command's time. `server.py` makes them once, and forks for each command.
So whatever is about imports, or is read from the environment at import, needs a real start.
"""

import atexit
import os
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent


def run(arguments, **options):
    """As `subprocess.run` of Python with a script, or `-m` and a module. One runs at a time."""
    line = _server().fileno()
    command = [sys.executable, "-I", "-S", HERE / "client.py", str(line), *arguments]
    return subprocess.run(command, pass_fds=[line], capture_output=True, text=True, **options)


@cache
def _server():
    line, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with far_end:
        server = subprocess.Popen(
            [sys.executable, "-P", HERE / "server.py", str(far_end.fileno())],
            pass_fds=[far_end.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env={"OPENBLAS_NUM_THREADS": "1"} | os.environ,  # as `handgate` does before NumPy loads
        )
    atexit.register(server.wait)
    atexit.register(line.close)
    return line
