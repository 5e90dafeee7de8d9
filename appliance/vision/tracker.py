"""Gross's loop: notice a hand, follow it until it is still, then measure it at full size."""

import math
from dataclasses import dataclass, replace

import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Points
from appliance.geometry.polyline import mean_distance
from appliance.geometry.reading import Reading, Reason
from appliance.geometry.sight import Frame, Sight
from appliance.vision import placement
from appliance.vision.aam.fitter import Fit, fit
from appliance.vision.background import Background
from appliance.vision.board_image import BoardImage
from appliance.vision.empty_board import guess_empty_board
from appliance.vision.inspection import inspect_board
from appliance.vision.locator import Sighting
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
    sighting: Sighting | None = None  # of the first snapshot, at full size


class Tracker:
    def __init__(self, reader: HandReader) -> None:
        self._reader = reader
        self._background: Background | None = None
        self._track: _Track | None = None
        self._waiting_since: float | None = None
        self.outline: Points | None = None  # in the last frame's preview

    @property
    def is_following(self) -> bool:
        return self._track is not None

    def warm_up(self) -> None:
        """Runs every kernel once, so that the first visitor waits for none."""
        self._reader.warm_up()
        blank = Pyramid(np.zeros((8, 8), np.uint8))
        guess_empty_board(blank.image)
        self._fit(blank, self._reader.aam.shape.mean[: landmarks.COUNT])

    def forget_hand(self) -> None:
        self._track = self._waiting_since = None

    def inspect(self, frame: Frame) -> Sight:
        """For a board that should be empty."""
        ailment = inspect_board(self._reader.rig, frame.full())
        return replace(self.update(frame, measure=False), ailment=ailment)

    def update(self, frame: Frame, measure: bool) -> Sight:
        """Without `measure`, only says whether the board is occupied."""
        rig, pyramid = self._reader.rig, Pyramid(frame.preview)
        full_shape = tuple(side * frame.shrink for side in frame.preview.shape)
        left, top, right, bottom = (side // frame.shrink for side in rig.board_box(full_shape))
        board = BoardImage.of(pyramid, (left, top, right, bottom), rig.pixels_per_mm / frame.shrink)
        if self._background is None or self._background.shape != board.greys.shape:
            self._background = Background(board, frame.time)
        gain, level = self._background.lighting(board)

        self._track = self._followed(pyramid, board) if measure else None
        self.outline = None
        occupied = self.is_following  # a hand that is being followed needs no looking for
        if not occupied:
            occupied, stale = self._background.compare(board, gain, frame.time)
            if stale and not self._find(pyramid, board):
                self._background.adopt(board)
            if not (measure and (occupied or placement.exposure_fault(board.greys))):
                self.forget_hand()
                return Sight(frame.time, occupied, level)
            self._track = self._find(pyramid, board)

        self.outline = self._track.rest if self._track else None
        outcome = self._snapshots(frame) or self._reason_to_give_up(frame)
        if outcome:
            self.forget_hand()
        if isinstance(outcome, Reason):
            return Sight(frame.time, occupied, level, reason=outcome)
        return Sight(frame.time, occupied, level, snapshots=outcome)

    def _followed(self, pyramid: Pyramid, board: BoardImage) -> _Track | None:
        if (track := self._track) is None:
            return None
        found = self._fit(pyramid, track.start)
        if not (found.is_a_hand and found.error < track.least_error + ERROR_RISE):
            return None
        if mean_distance(found.outline, track.rest) > STILL_MM * board.pixels_per_mm * board.pixel:
            return self._begin(pyramid, found.outline, track.least_error)
        track.still_frames += 1
        return track

    def _find(self, pyramid: Pyramid, board: BoardImage) -> _Track | None:
        sighting = self._reader.locate(board)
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
        """Of the very frames that show the hand to be still. If it moves, they are dropped."""
        track = self._track
        if track is None or track.still_frames <= STILL_FRAMES - SNAPSHOTS:
            return ()
        reading, sighting = self._reader.snapshot(frame.full(), track.sighting)
        if reading.reason:  # only a hand that has come to rest is at fault
            return reading.reason if track.still_frames >= STILL_FRAMES else ()
        track.snapshots.append(reading)
        track.sighting = sighting
        return tuple(track.snapshots) if len(track.snapshots) == SNAPSHOTS else ()

    def _reason_to_give_up(self, frame: Frame) -> tuple[()] | Reason:
        if self._waiting_since is None:
            self._waiting_since = frame.time
        if frame.time - self._waiting_since < PATIENCE_SECONDS:
            return ()
        if self._track:
            return () if self._track.snapshots else Reason.MOVING
        return self._reader.read(frame.full()).reason or Reason.MOVING
