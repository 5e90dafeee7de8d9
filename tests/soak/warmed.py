"""Imported by the process that a soak's commands are forked from, so that each starts at once."""

import gc
from functools import cache
from importlib import import_module

import typer.main

from appliance.access.settings import Settings
from appliance.cli.main import app
from appliance.daemon.control import Request, Status
from appliance.files.vision_models import read_reader
from appliance.hardware.wiring import Wiring
from appliance.simulator.reference import reference_rig
from appliance.vision.runtime import prepare_process
from appliance.vision.tracker import Tracker
from tests.soak import inside  # noqa: F401

for name in (
    "cli.backup",
    "cli.doctor",
    "hardware.drivers.pi_camera",
    "hardware.drivers.wiegand_reader",
    "hardware.vision_process",
):
    import_module(f"appliance.{name}")
for model in (Settings, Wiring, Request, Status):
    model.model_rebuild()
typer.main.get_command = cache(typer.main.get_command)
typer.main.get_command(app)
prepare_process()
Tracker(read_reader(reference_rig())).warm_up()
gc.freeze()
