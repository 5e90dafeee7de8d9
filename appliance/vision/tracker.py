"""Gross's loop: notice a hand, follow it until it is still, then measure it at full size."""

import math
from dataclasses import dataclass

import numpy as np

from appliance.geometry.arrays import Points
from appliance.geometry.reading import Reading, Reason
from appliance.geometry.sight import Frame, Sight
from appliance.vision import placement
from appliance.vision.aam.fitter import Fit, fit
from appliance.vision.background import Background
from appliance.vision.board_image import BoardImage
from appliance.vision.reader import HandReader
from appliance.vision.sampling import Pyramid

SNAPSHOTS = 2
STILL_MM = 0.6  # the landmarks' mean distance from where they came to rest
STILL_FRAMES = 3
ERROR_RISE = 0.08  # over the least so far: the fit has slipped
PATIENCE_SECONDS = 3.0


@dataclass
class _Track:
    """A hand being followed, in the preview's pixels."""

    start: Points  # of every fit until the hand moves: one chained to the last would creep
    least_error: float
    rest: Points  # where the first of them ended
    snapshots: list[Reading]
    still_frames: int = 1


class Tracker:
    def __init__(self, reader: HandReader) -> None:
        self._reader = reader
        self._background: Background | None = None
        self._track: _Track | None = None
        self._waiting_since: float | None = None

    def warm_up(self) -> None:
        self._reader.warm_up()

    def forget_hand(self) -> None:
        self._track = self._waiting_since = None

    def update(self, frame: Frame, measure: bool) -> Sight:
        """Without `measure`, only says whether the board is occupied."""
        rig, pyramid = self._reader.rig, Pyramid(frame.preview)
        full_shape = tuple(side * frame.shrink for side in frame.preview.shape)
        left, top, right, bottom = (side // frame.shrink for side in rig.board_box(full_shape))
        board = BoardImage.of(pyramid, (left, top, right, bottom), rig.pixels_per_mm / frame.shrink)
        if self._background is None or self._background.shape != board.greys.shape:
            self._background = Background(board, frame.time)
        seen = self._background.compare(board, frame.time)
        if seen.stale and not self._find(pyramid, board):
            self._background.adopt(board)

        outcome: tuple[Reading, ...] | Reason = ()
        if measure and (seen.occupied or placement.exposure_fault(board.greys)):
            self._follow(pyramid, board)
            outcome = self._snapshots(frame) or self._reason_to_give_up(frame)
        else:
            self.forget_hand()
        if outcome:
            self.forget_hand()
        if isinstance(outcome, Reason):
            return Sight(frame.time, seen.occupied, seen.level, reason=outcome)
        return Sight(frame.time, seen.occupied, seen.level, snapshots=outcome)

    def _follow(self, pyramid: Pyramid, board: BoardImage) -> None:
        if track := self._track:
            found = self._fit(pyramid, track.start)
            moved = np.linalg.norm(found.outline - track.rest, axis=1).mean() / board.pixel
            if found.is_a_hand and found.error < track.least_error + ERROR_RISE:
                track.still_frames += 1
                if moved > STILL_MM * board.pixels_per_mm:
                    self._track = self._begin(pyramid, found.outline, track.least_error)
                return
        self._track = self._find(pyramid, board)

    def _find(self, pyramid: Pyramid, board: BoardImage) -> _Track | None:
        sighting = self._reader.locator.find(board, self._reader.aam.shape)
        return self._begin(pyramid, sighting.outline) if sighting else None

    def _begin(
        self, pyramid: Pyramid, start: Points, least_error: float = math.inf
    ) -> _Track | None:
        found = self._fit(pyramid, start)
        if not found.is_a_hand:
            return None
        return _Track(start, min(least_error, found.error), found.outline, [])

    def _fit(self, pyramid: Pyramid, start: Points) -> Fit:
        return fit(self._reader.aam, pyramid, start, self._reader.aam.levels[1:])

    def _snapshots(self, frame: Frame) -> tuple[Reading, ...] | Reason:
        track = self._track
        if track is None or track.still_frames < STILL_FRAMES:
            return ()
        reading = self._reader.read(frame.full())
        if reading.reason:
            return reading.reason
        track.snapshots.append(reading)
        return tuple(track.snapshots) if len(track.snapshots) == SNAPSHOTS else ()

    def _reason_to_give_up(self, frame: Frame) -> tuple[()] | Reason:
        if self._waiting_since is None:
            self._waiting_since = frame.time
        if frame.time - self._waiting_since < PATIENCE_SECONDS:
            return ()
        if self._track:
            return () if self._track.snapshots else Reason.MOVING
        return self._reader.read(frame.full()).reason or Reason.MOVING
