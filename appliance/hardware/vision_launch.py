"""Starts the process that has the camera: vision's, or a calibration's."""

import multiprocessing
import os
import signal
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple

import appliance.geometry.rig  # noqa: F401 (NumPy and pydantic, once for both processes)


class Launch(NamedTuple):
    process: BaseProcess
    pipe: Connection  # the process ends when this is closed


def launch(first: bool = False, module: str = "appliance.hardware.vision_process") -> Launch:
    """A command launches `first`, before it opens or imports anything else.

    That is a fork, which shares the imports so far and loads the rest beside the daemon. Later, a
    fork would carry off the keys, the pins and the database, so a new interpreter starts.
    """
    pipe, far_end = multiprocessing.Pipe()
    context = multiprocessing.get_context("fork") if first else multiprocessing.get_context("spawn")
    process = context.Process(target=_serve, args=(module, far_end, pipe), daemon=True)
    with far_end:
        process.start()
    return Launch(process, pipe)


def _serve(module: str, pipe: Connection, daemons_end: Connection) -> None:
    os.setpgid(0, 0)  # Ctrl-C is the daemon's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    daemons_end.close()
    import_module(module).main(pipe)
