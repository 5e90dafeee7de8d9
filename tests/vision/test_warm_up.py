import subprocess
import sys

import numpy as np

# In a process of its own, where no other test has loaded a kernel.
SCRIPT = """
import sys
import numpy as np
from appliance.files.vision_models import read_reader
from appliance.geometry.sight import Frame
from appliance.simulator.reference import reference_rig
from appliance.vision.tracker import Tracker

def loaded():
    modules = [each for name, each in sys.modules.items() if name.startswith("appliance.")]
    values = [value for module in modules for value in vars(module).values()]
    return {(each.__name__, types) for each in values for types in getattr(each, "signatures", ())}

tracker, hand = Tracker(read_reader(reference_rig())), np.load(sys.argv[1])
tracker.warm_up()
before, answers = loaded(), []
# A camera's buffer may be read-only, or padded.
for full in (hand, np.load(sys.argv[1], "r"), np.pad(hand, 8)[8:-8, 8:-8], hand // 100):
    frames = (Frame(time, full[::4, ::4], 4, lambda: full) for time in np.arange(9.0))
    sights = (tracker.update(frame, measure=True) for frame in frames)
    sight = next(each for each in sights if each.snapshots or each.reason)
    answers.append(len(sight.snapshots) or str(sight.reason))
print(answers, bool(before), sorted(name for name, _ in loaded() - before))
print("the compiler" * ("numba.np.arraymath" in sys.modules))
"""


def test_a_start_compiles_nothing_and_no_visitor_loads_a_kernel(handgate, rendered, tmp_path):
    assert handgate("compile").returncode == 0
    np.save(tmp_path / "hand.npy", rendered())
    command = [sys.executable, "-c", SCRIPT, tmp_path / "hand.npy"]
    assert subprocess.check_output(command, text=True) == "[2, 2, 2, 'too dark'] True []\n\n"
