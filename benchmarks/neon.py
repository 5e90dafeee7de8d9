"""Checks in the aarch64 assembly that the hot loops use NEON. `make neon` runs it under emulation.

Usage: neon.py record FILE, on the host; then neon.py check FILE, as aarch64.
"""

import os
import platform
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.files.vision_models import read_reader
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import photograph
from appliance.vision import algebra, chains, contour, edges, locator, profile, sampling
from appliance.vision.aam import appearance, fitter, simultaneous
from appliance.vision.tracker import Tracker

# Each kernel that works on many pixels or coefficients, and how many of its loops do.
HOT_LOOPS = {
    sampling.read_profiles: 2,
    appearance.appearance: 4,
    fitter.reconstruction_error: 1,
    simultaneous._filtered: 1,
    simultaneous._by_profile: 1,
    algebra.product: 1,
    algebra.combined: 1,
    algebra.add_products: 2,
    algebra.solved: 1,
    locator._peaks: 2,
    chains.blurred_rows: 2,
    contour._evidence: 3,
    contour._likeliest_path: 1,
    profile.boundary_evidence: 2,
    profile.most_likely_segments: 1,
    edges.read_band: 1,
}
# Its loop is short, and is unrolled whole. The count is of instructions.
UNROLLED = {profile.subsample_edge: 32}
MOST_DIFFERENCE_MM = 0.1
_ARITHMETIC = re.compile(r"^\tf(?!mov)\w+\tv\d+\.(4s|2d)", re.MULTILINE)


def record(file: Path) -> None:
    frame = photograph(Hand.of_person(1), Pose(), Conditions())
    np.savez(file, frame=frame, millimetres=read_reader(reference_rig()).read(frame).millimetres)


def check(file: Path) -> None:
    assert platform.machine() == "aarch64"
    reader, recorded, short = read_reader(reference_rig()), np.load(file), []
    Tracker(reader).warm_up()
    for kernel, wanted in (HOT_LOOPS | UNROLLED).items():
        unit, find = (
            ("loops", vector_loops)
            if kernel in HOT_LOOPS
            else ("instructions", _ARITHMETIC.findall)
        )
        # A kernel's own function comes first; those that it calls follow.
        bodies = (each.partition(".Lfunc_end0")[0] for each in kernel.inspect_asm().values())
        found = min(len(find(body)) for body in bodies)
        print(f"{kernel.__name__:<24}{found:3} NEON {unit}; at least {wanted} wanted")
        short += [kernel.__name__] if found < wanted else []
    difference = np.nanmax(
        abs(reader.read(recorded["frame"]).millimetres - recorded["millimetres"])
    )
    print(f"A rendered hand measures within {difference:.3f} mm of what it does on the host.")
    if short or not difference < MOST_DIFFERENCE_MM:
        sys.exit(f"Missed: {', '.join(short) or 'the same measurements'}")


def vector_loops(assembly: str) -> list[str]:
    """Loops of one block, with arithmetic on whole registers."""
    blocks = re.split(r"^(\.LBB\w+):.*\n", assembly, flags=re.MULTILINE)
    bodies = (
        re.match(rf"(.*)\t(b\.\w+\t|[ct]bn?z\t[^\n]*){re.escape(label)}\n", text, re.DOTALL)
        for label, text in zip(blocks[1::2], blocks[2::2], strict=True)
    )
    return [body[1] for body in bodies if body and _ARITHMETIC.search(body[1])]


if __name__ == "__main__":
    if sys.argv[1] == "record":
        record(Path(sys.argv[2]))
    else:
        with TemporaryDirectory() as empty:  # a kernel that is read from the cache has no assembly
            os.environ["NUMBA_CACHE_DIR"] = empty
            check(Path(sys.argv[2]))
