"""Hands rendered once, and a sensor that shows them as fast as vision can look."""

import os
import time
from itertools import count, product

import numpy as np

from appliance.geometry.sight import Frame
from appliance.simulator.builds import LOW
from appliance.simulator.camera import SimulatedCamera
from appliance.simulator.conditions import Conditions
from appliance.simulator.stage import RenderedHand, StageFile
from tests.soak.dials import Sensor

PEOPLE, PLACEMENTS = (1, 2, 3, 4), 3
EMPTY_SECONDS = 0.004
BUFFERS = 4  # that a repeating camera goes round


def still_of(person, placement):
    return 1 + PEOPLE.index(person) * PLACEMENTS + placement % PLACEMENTS


def render(folder, rig):
    stage = StageFile(folder / "stage.json")
    stage.change(build=LOW, light=rig.lamp_level)
    camera, previews, fulls = SimulatedCamera(stage, rig, Conditions()), [], []
    hands = (RenderedHand(person=x, placement=n) for x, n in product(PEOPLE, range(PLACEMENTS)))
    for hand in (None, *hands):
        stage.change(subject=hand, placed=bool(hand))
        frame = camera.capture(0)
        previews.append(frame.preview)
        fulls.append(frame.full())
    np.save(folder / "previews", previews)
    np.save(folder / "fulls", fulls)


class StillSensor:
    def __init__(self, folder, dials):
        self._dials, self._numbers = dials, count()
        self._previews, self._fulls = (
            np.load(folder / f"{name}.npy", "r") for name in ("previews", "fulls")
        )

    def adjust(self, exposure):
        pass

    def capture(self, after):
        if not self._dials.still:
            time.sleep(EMPTY_SECONDS)
        still, state = self._dials.still, self._dials.sensor
        preview, full = np.array(self._previews[still]), np.asarray(self._fulls[still])
        if state == Sensor.BLACK:
            preview, full = np.zeros_like(preview), np.zeros_like(full)
        elif state == Sensor.REPEATING:
            preview[0, 0] = next(self._numbers) % BUFFERS
        else:  # noise, in a corner
            preview[0, :8] = list(os.urandom(8))
        return Frame(time.monotonic(), preview, len(full) // len(preview), lambda: full)
