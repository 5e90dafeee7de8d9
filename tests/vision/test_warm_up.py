import subprocess
import sys

import numpy as np

# In a process of its own, where no other test has loaded a kernel.
SCRIPT = """
import sys
import numpy as np
from appliance.files.vision_models import read_reader
from appliance.simulator.reference import reference_rig

def loaded():
    modules = [each for name, each in sys.modules.items() if name.startswith("appliance.")]
    values = [value for module in modules for value in vars(module).values()]
    return {(each.__name__, types) for each in values for types in getattr(each, "signatures", ())}

reader, frame = read_reader(reference_rig()), np.load(sys.argv[1])
reader.warm_up()
before = loaded()
reading = reader.read(frame)
print(bool(before), reading.reason, sorted(name for name, _ in loaded() - before))
"""


def test_the_first_hand_loads_no_kernel(rendered, tmp_path):
    np.save(tmp_path / "hand.npy", rendered())
    command = [sys.executable, "-c", SCRIPT, tmp_path / "hand.npy"]
    assert subprocess.check_output(command, text=True) == "True None []\n"
