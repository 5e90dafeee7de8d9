"""What the console is shown of a frame. It is too coarse for skin, and holds no millimetres."""

from base64 import b64encode

import cv2
import numpy as np

from appliance.geometry import scheme
from appliance.geometry.arrays import Points
from appliance.geometry.rig import Box, Rig
from appliance.geometry.sight import Chain, Frame, Glimpse, Sight

LONGEST_SIDE, QUALITY = 400, 70  # even of noise, it then fits in one message on the socket


def glimpse_of(rig: Rig, frame: Frame, sight: Sight, tracked: Points | None) -> Glimpse:
    """`tracked` is an outline in the preview's pixels."""
    whole = tuple(side * frame.shrink for side in frame.preview.shape)
    boxes = np.array([rig.board_box(whole), *([rig.mirror.box] if rig.mirror else [])])
    left, top, right, bottom = boxes.min(axis=0)[:2].tolist() + boxes.max(axis=0)[2:].tolist()
    bare = picture_of(frame, (left, top, right, bottom))
    scale = bare.size[0] / (right - left)

    def placed(pixels: Points) -> Chain:
        halves = np.rint(2 * scale * (pixels + 0.5 - (left, top)))
        return [(x, y) for x, y in (halves / 2).tolist()]

    outline, segments = None if tracked is None else (tracked + 0.5) * frame.shrink - 0.5, {}
    if sight.snapshots:
        outline, segments = sight.snapshots[-1].outline, sight.snapshots[-1].segments
    axes = {name: placed(segments[name]) for name in scheme.AXES if name in segments}
    edge = float(scale * (rig.mirror.box[3] - top)) if rig.mirror else None
    chain = [] if outline is None else placed(outline)
    return Glimpse(frame.time, bare.jpeg, bare.size, chain, axes, edge)


def picture_of(frame: Frame, box: Box | None = None) -> Glimpse:
    picture = frame.preview
    if box:
        left, top, right, bottom = (side // frame.shrink for side in box)
        picture = picture[top:bottom, left:right]
    if (scale := LONGEST_SIDE / max(picture.shape)) < 1:
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        picture = np.asarray(small, np.uint8)
    jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1].tobytes()
    return Glimpse(frame.time, b64encode(jpeg).decode(), (picture.shape[1], picture.shape[0]))
