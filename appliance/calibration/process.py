"""Calibrates for a running terminal, which lends it the camera and works the lamp."""

import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import cast

from appliance.calibration.procedure import Calibration, Step
from appliance.calibration.protocol import Arrange, Job, Lamp
from appliance.calibration.studio import USUAL_LAMP
from appliance.hardware.interfaces import AdjustableCamera
from appliance.terminal.messages import Fault
from appliance.vision.glimpse import picture_of
from appliance.vision.runtime import prepare_process

GLIMPSE_SECONDS = 0.3


def main(pipe: Connection) -> None:
    prepare_process()
    try:
        job: Job = pipe.recv()
        camera = cast(AdjustableCamera, job.open_camera())
        remote = _Remote(pipe, camera)
        lamp = remote if job.setting.has_lamp else None
        calibration = Calibration.of(camera, lamp, remote, job.sheet, job.setting)
        remote.steps = calibration.steps
        remote.set_level(USUAL_LAMP)
        pipe.send(calibration.run())
    except Exception as error:
        with suppress(OSError):  # the daemon has gone
            pipe.send(Fault(str(error)))


class _Remote:
    """The operator and the lamp, both beyond the pipe."""

    def __init__(self, pipe: Connection, camera: AdjustableCamera) -> None:
        self._pipe, self._camera, self.steps = pipe, camera, [*Step]

    def set_level(self, level: float) -> None:
        self._pipe.send(Lamp(level))
        self._pipe.recv()

    def arrange(self, step: Step) -> None:
        self._pipe.send(Arrange(step.value, self.steps.index(step) + 1, len(self.steps)))
        while not self._pipe.poll(GLIMPSE_SECONDS):
            self._pipe.send(picture_of(self._camera.capture(time.monotonic())))
        self._pipe.recv()

    def tell(self, news: str) -> None:
        self._pipe.send(news)
