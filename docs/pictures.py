"""Draws the pictures in these pages, from a rendered hand."""

from pathlib import Path

import cv2
import numpy as np

from appliance.files.photos import write_picture
from appliance.files.vision_models import read_reader
from appliance.geometry import scheme
from appliance.geometry.reading import Reading
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import photograph
from appliance.vision.overlay import draw_reading

CROP = (slice(40, 1120), slice(620, 1620))
PICTURES = {"axes.png": scheme.AXES, "distances.png": tuple(scheme.DISTANCES)}


def main() -> None:
    frame = photograph(Hand.of_person(7, skin=0.3), Pose(), Conditions(noise=0))
    reading = read_reader(reference_rig()).read(frame)
    for file, names in PICTURES.items():
        shown = np.where(np.isin(scheme.NAMES, [*names]), reading.millimetres, np.nan)
        picture = draw_reading(frame, Reading(shown, outline=reading.outline, ends=reading.ends))
        for number, (start, end) in enumerate(map(reading.segments.get, names), 1):
            x, y = (start + 0.35 * (end - start)).astype(int)
            cv2.circle(picture, (x, y), 15, (255, 255, 255), cv2.FILLED, cv2.LINE_AA)
            corner = (x - 6 * len(str(number)), y + 6)
            cv2.putText(picture, str(number), corner, 0, 0.6, (0, 0, 0), 1, cv2.LINE_AA)
        write_picture(Path(__file__).with_name(file), picture[CROP])


if __name__ == "__main__":
    main()
