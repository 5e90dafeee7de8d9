"""Hands over no picture twice. A camera stuck on someone's hand would let anyone in as them."""

import time
import zlib
from collections import deque
from collections.abc import Sequence

from appliance.errors import HandgateError
from appliance.geometry.rig import Exposure
from appliance.geometry.sight import Frame
from appliance.hardware.interfaces import RealCamera

REMEMBERED = 1024  # pictures; noise makes each of a working sensor's differ
MOST_REPEATS = 15  # in a row: a USB camera may pad its frame rate with a few
PROVING_FRAMES = 8  # more than a driver has buffers to go round


class FreshCamera:
    def __init__(self, camera: RealCamera) -> None:
        self.frame_seconds = camera.frame_seconds
        self._camera, self._seen = camera, deque[int](maxlen=REMEMBERED)
        try:
            for _ in range(PROVING_FRAMES):
                self.capture(time.monotonic())
        except HandgateError:
            camera.close()
            raise

    @property
    def focus_steps(self) -> Sequence[float]:
        return self._camera.focus_steps

    def capture(self, after: float) -> Frame:
        for _ in range(MOST_REPEATS):
            frame = self._camera.capture(after)
            if (checksum := zlib.crc32(frame.preview.data)) not in self._seen:
                self._seen.append(checksum)
                return frame
            if frame.preview.min() == frame.preview.max():  # all black or white, so no hand
                return frame
        raise HandgateError("the camera repeats its pictures")

    def adjust(self, exposure: Exposure) -> None:
        self._camera.adjust(exposure)

    def close(self) -> None:
        self._camera.close()
