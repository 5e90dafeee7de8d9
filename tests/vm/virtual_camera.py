"""Fits picamera2 to libcamera's virtual camera. In the guest, picamera2 imports this last.

That camera shows its pictures in turn. To hold one on the board, frames of the others are dropped.
"""

import os
from pathlib import Path

from picamera2 import CompletedRequest, Picamera2
from picamera2.allocators import LibcameraAllocator

SCENE = Path("/run/scene")  # its number
GREY_PER_SCENE = 100  # in the frame's corner

_start, _metadata = Picamera2.__init__, CompletedRequest.get_metadata
_wait, _array = Picamera2.wait_for_timestamp_, CompletedRequest.make_array


def start(camera, *arguments, **options):
    _start(camera, *arguments, **options)
    camera.allocator = LibcameraAllocator(camera.camera)


def wait_for_scene(camera, timestamp):
    wanted, waiting = int(SCENE.read_text()), camera.completed_requests
    while _wait(camera, timestamp)[0] and waiting:
        if waiting[0].make_array("lores")[2, 2] // GREY_PER_SCENE == wanted:
            return True, None
        waiting.pop(0).release()
    return False, None


def with_noise(request, name):
    """Or it would be taken for a camera that repeats itself."""
    picture = _array(request, name)
    picture[0, :8] = list(os.urandom(8))
    return picture


CompletedRequest.make_array = with_noise
Picamera2.__init__, Picamera2.wait_for_timestamp_ = start, wait_for_scene
Picamera2._get_raw_modes = lambda _: [{"format": "YUV420", "size": (2304, 1296)}]
CompletedRequest.get_metadata = lambda request: {"ExposureTime": 10_000} | _metadata(request)
