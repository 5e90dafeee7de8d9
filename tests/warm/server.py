"""Imports what is slow to import, then forks once for each client, until its socket is closed."""

import gc
import marshal
import os
import runpy
import select
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module

# No command's own module is among them, so each still has to import what it uses.
SLOW_TO_IMPORT = (
    "appliance.files.vision_models",
    "appliance.store.home",
    "matplotlib.figure",
    "rich.progress",
    "typer",
)
MOST_BYTES = 1 << 20


def serve(line):
    """Returns only in a child, with its request."""
    while True:
        request, descriptors, *_ = socket.recv_fds(line, MOST_BYTES, 4)
        if not request:
            os._exit(0)
        with socket.socket(fileno=descriptors.pop(0)) as client:
            child = os.fork()
            for number, descriptor in enumerate(descriptors):
                if not child:
                    os.dup2(descriptor, number)
                os.close(descriptor)
            if not child:
                return marshal.loads(request)
            while not (ended := os.waitpid(child, os.WNOHANG))[0]:
                if select.select([client], [], [], 0.005)[0]:  # it has timed out, and been killed
                    os.kill(child, signal.SIGKILL)
            with suppress(BrokenPipeError):
                client.send(b"%d" % os.waitstatus_to_exitcode(ended[1]))


def become(arguments, environment, folder):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    for name in ("stdin", "stdout"):  # the old ones remember what kind of file they were
        old = getattr(sys, name)
        new = os.fdopen(old.fileno(), old.mode, -1, old.encoding, old.errors, "\n", False)
        setattr(sys, name, new)
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")


for module in SLOW_TO_IMPORT:
    import_module(module)
gc.freeze()  # or each child's collector would touch, and so copy, every page
with socket.socket(fileno=int(sys.argv[1])) as line:
    request = serve(line)
become(*request)
