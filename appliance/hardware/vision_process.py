"""What the vision process does: it loads vision, opens the camera, and answers the daemon."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from appliance.files.vision_models import read_reader
from appliance.geometry.reading import Reading
from appliance.geometry.rig import Rig
from appliance.hardware.interfaces import Camera
from appliance.hardware.vision_protocol import ACKNOWLEDGED, LOADED, Request
from appliance.terminal.messages import Fault, Watch
from appliance.vision.glimpse import glimpse_of
from appliance.vision.runtime import prepare_process
from appliance.vision.tracker import Tracker

GLIMPSE_SECONDS = 0.12
MOST_AGE = 2  # frames: one to be exposed and read out, and one of grace


def main(pipe: Connection) -> None:
    logging.basicConfig(format="handgate: %(message)s")
    prepare_process()
    try:
        rig, open_camera = pipe.recv()
        tracker = Tracker(read_reader(rig))
        tracker.warm_up()
        pipe.send(LOADED)
        _answer(pipe, open_camera(rig), tracker, rig)
    except Exception as error:
        with suppress(OSError):  # the daemon has gone
            pipe.send(Fault(f"vision failed: {error}"))


def _answer(pipe: Connection, camera: Camera, tracker: Tracker, rig: Rig) -> None:
    pipe.send(ACKNOWLEDGED)
    request, glimpse_at = Request(), 0.0
    while True:
        while request.watch is Watch.NOTHING or pipe.poll():
            previous, request = request, pipe.recv()
            pipe.send(ACKNOWLEDGED)
            if request.number != previous.number:
                tracker.forget_hand()
        # A camera queues its frames. A processor that falls behind drops them, and stays current.
        fresh = time.monotonic() - MOST_AGE * camera.frame_seconds
        frame = camera.capture(max(request.after, fresh))
        if request.watch is Watch.INSPECTION:
            sight = tracker.inspect(frame)
        else:
            sight = tracker.update(frame, request.watch is Watch.HAND)
        bare = tuple(Reading(each.millimetres, hints=each.hints) for each in sight.snapshots)
        pipe.send((request.number, replace(sight, snapshots=bare)))  # no decision waits to be drawn
        if sight.is_decisive or (request.is_viewed and frame.time >= glimpse_at):
            glimpse_at = frame.time + GLIMPSE_SECONDS
            pipe.send(glimpse_of(rig, frame, sight, tracker.outline))
