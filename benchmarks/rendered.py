"""How far measurements of rendered hands are from their true dimensions."""

import numpy as np

from appliance.files.vision_models import read_reader
from appliance.geometry import scheme
from appliance.simulator import truth
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import photograph

PEOPLE = range(400, 430)  # no setting was chosen on these
GROUPS = {
    "widths": (truth.WIDTHS, 0.2),
    "thicknesses": (scheme.THICKNESSES, 0.5),
    "web to palm side": (("web_to_palm_side",), None),
}


def main() -> None:
    reader = read_reader(reference_rig())
    for title, (skin, board) in truth.EXTREMES.items():
        tables = []
        for person in PEOPLE:
            hand, pose = Hand.of_person(person, skin), Pose.casual(np.random.default_rng(person))
            reading = reader.read(photograph(hand, pose, Conditions(board=board), seed=person))
            if reading.reason is None:
                tables.append(truth.errors(reading, reader.rig, hand.solid(pose)))
        print(f"{title}: {len(tables)} of {len(PEOPLE)} hands measured")
        for group, (names, limit) in GROUPS.items():
            errors = np.array([table[name] for table in tables for name in names if name in table])
            past = f", {np.sum(np.abs(errors) > limit)} past {limit}" if limit else ""
            print(
                f"  {len(errors)} {group}: mean {errors.mean():+.2f} mm,"
                f" worst {np.abs(errors).max():.2f}{past}"
            )


if __name__ == "__main__":
    main()
