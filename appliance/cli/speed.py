"""handgate bench, handgate compile"""

import compileall
import json
from dataclasses import asdict
from pathlib import Path

from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.files.vision_models import read_reader
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Pose
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import render
from appliance.speed.report import rows
from appliance.speed.unit import time_unit
from appliance.vision import kernel_cache
from appliance.vision.tracker import Tracker


def bench(people: int, scratch: Path, as_json: bool) -> None:
    if not scratch.is_dir():
        raise HandgateError(f"--scratch must be a folder, and {scratch} is not")
    figures = time_unit(people, scratch, say)
    if as_json:
        print(json.dumps({name: round(value, 3) for name, value in asdict(figures).items()}))
    else:
        print(*rows(figures), sep="\n")


def compile_kernels() -> None:
    say(f"Compiling any kernel that is not yet in {kernel_cache.folder()}")
    compileall.compile_dir(Path(__file__).parent.parent, quiet=2)
    rig = reference_rig()  # it has a mirror, and so uses every kernel
    Tracker(read_reader(rig)).warm_up()
    render(rig, Conditions(), None, Pose(), shrink=4)
    if kernel_cache.unsaved:
        raise HandgateError("some kernels could not be saved, so each start will compile them")
