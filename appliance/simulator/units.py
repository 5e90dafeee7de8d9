"""Calibrates a simulated unit, and photographs hands on it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.calibration.procedure import Calibration
from appliance.calibration.sheet import SIZE_MM
from appliance.calibration.studio import Studio
from appliance.calibration.target import Target
from appliance.geometry.arrays import Floats, Grey
from appliance.geometry.rig import Rig
from appliance.simulator.builds import Build
from appliance.simulator.built_scene import render_sharp
from appliance.simulator.camera import SimulatedCamera
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand
from appliance.simulator.installer import SimulatedInstaller
from appliance.simulator.reference import reference_rig
from appliance.simulator.scene import USUAL_GAIN, blurred, expose
from appliance.simulator.stage import RenderedHand, StageFile


def calibrated(build: Build, printed: tuple[float, float] = (1.0, 1.0)) -> Rig:
    """Calibration sees pictures and the target's size, and nothing of the build."""
    with TemporaryDirectory(prefix="handgate-stage-") as scratch:
        stage = StageFile(Path(scratch, "stage.json"))
        stage.change(build=build)
        camera = SimulatedCamera(stage, reference_rig(), Conditions())
        installer = SimulatedInstaller(stage, printed=printed)
        target = Target(SIZE_MM[0] * printed[0], SIZE_MM[1] * printed[1], installer.thickness_mm)
        return Calibration(Studio(camera, stage), installer, target).run()


def photograph_on(build: Build, hand: RenderedHand | None = None) -> Grey:
    conditions = Conditions()
    subject = (Hand.of_person(hand.person), hand.pose()) if hand else None
    light = blurred(render_sharp(build, conditions, subject, shrink=1), conditions.blur_px)
    random = np.random.default_rng((hand.placement if hand else 0, int(build.position[2])))
    return expose(light, USUAL_GAIN, conditions.noise, random)


def spans_between_marks(rig: Rig) -> Floats:
    """From 160 to 288 mm, as this rig measures them. Calibration takes no scale from the dots."""
    assert rig.empty_board
    places = rig.top_view.unproject(np.array(rig.empty_board.marks)[:, :2])
    return np.asarray(np.linalg.norm(places[:, None] - places, axis=2))
