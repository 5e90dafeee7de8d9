"""handgate replay"""

import json
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from appliance.cli.common import read_frame, say, split_paths
from appliance.errors import HandgateError
from appliance.files.toml import read_toml
from appliance.simulator.bench import Answer, scratch_home, simulated
from appliance.vision.rig import Rig

ID = "1"


def run(rig_file: Path, enrol: str, probes: Sequence[str]) -> None:
    rig, photos = read_toml(rig_file, Rig), split_paths(enrol)
    if not photos:
        raise HandgateError("ENROL names no photograph")
    for photo in photos:
        read_frame(rig, photo)
    with scratch_home(rig) as home, simulated(home) as bench:
        if not bench.enrol(ID, cycle(photos)):
            raise HandgateError(f"could not enrol {enrol}: {bench.panel.screen[1].lower()}")
        say(f"Enrolled {enrol}")
        for probe in probes:
            try:
                read_frame(rig, Path(probe))
            except HandgateError as error:
                answer = Answer("retry", str(error), unlocked=False)
            else:
                answer = bench.visit(ID, Path(probe))
            print(json.dumps({"file": probe, **vars(answer)}), flush=True)
