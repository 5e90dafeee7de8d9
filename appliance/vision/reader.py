"""One frame in; a measurement, or a reason to place again, out."""

from dataclasses import dataclass, replace

import numpy as np

from appliance.vision import placement, scheme
from appliance.vision.aam.fitter import Fit, fit
from appliance.vision.aam.model import Aam
from appliance.vision.arrays import Floats, Grey, Points
from appliance.vision.board_image import BoardImage
from appliance.vision.empty_board import guess_empty_board
from appliance.vision.landmarks import TIPS
from appliance.vision.locator import locate
from appliance.vision.measurement import measure
from appliance.vision.reading import Reading, Reason
from appliance.vision.rig import Rig
from appliance.vision.sampling import Pyramid
from appliance.vision.starts import outline_through
from appliance.vision.survey import Survey

LEAST_COVERAGE = 0.65  # of the scheme's measurements
# A fit that failed gives one of these, whatever the cause was.
_UNEXPLAINED = (Reason.NO_HAND, Reason.FINGERTIPS_HIDDEN)


@dataclass(frozen=True)
class HandReader:
    rig: Rig
    aam: Aam

    def read(self, frame: Grey, tracked: Points | None = None) -> Reading:
        """Refines the outline that was `tracked`, or else starts from the frame's silhouette."""
        self.rig.check_frame(frame.shape)
        pyramid = Pyramid(frame)
        if tracked is not None:
            reading = self._read(pyramid, fit(self.aam, pyramid, tracked, self.aam.levels[1:]))
            if reading.reason not in _UNEXPLAINED:
                return reading
        board = BoardImage.of(pyramid, self.rig.board_box(frame.shape), self.rig.pixels_per_mm)
        empty = guess_empty_board(board.greys)
        reading = self._read(pyramid, locate(self.aam, pyramid, board, empty))
        if reading.reason not in _UNEXPLAINED:
            return reading
        if fault := placement.exposure_fault(board.greys):
            return replace(reading, reason=fault)
        if placement.runs_off_the_board(board.greys - empty):
            return replace(reading, reason=Reason.OUT_OF_FRAME)
        return reading

    def _read(self, pyramid: Pyramid, found: Fit | None) -> Reading:
        if found is None or not found.is_a_hand:
            return Reading(reason=Reason.NO_HAND)
        frame, survey = pyramid.image, Survey.of(self.rig, pyramid, found.outline)
        if fault := placement.fault(frame, survey):
            return Reading(reason=fault, outline=found.outline)
        millimetres, segments = measure(frame, survey)
        if not self._covers_enough(millimetres):
            return Reading(reason=Reason.TOO_FEW_MEASUREMENTS, outline=found.outline)
        return Reading(millimetres, None, placement.hints(survey), found.outline, segments)

    def warm_up(self) -> None:
        """Runs every kernel once, so that the first visitor does not wait for the compiler."""
        pyramid = Pyramid(np.zeros((8, 8), np.uint8))
        start = outline_through(self.aam.shape, TIPS, self.aam.shape.mean[TIPS])[1]
        # In the middle of the board, where the mirror sees it: thickness has kernels of its own.
        middle = np.reshape(self.rig.board_box(pyramid.image.shape), (2, 2)).mean(axis=0)
        outline = fit(self.aam, pyramid, middle + start * self.rig.pixels_per_mm).outline
        measure(pyramid.image, Survey.of(self.rig, pyramid, outline))

    def _covers_enough(self, millimetres: Floats) -> bool:
        taken = ~np.isnan(millimetres)
        # Otherwise covering the mirror would switch the thickness check off.
        has_thickness = self.rig.mirror is None or taken[scheme.SIDE_VIEW].all()
        return bool(has_thickness and taken.mean() >= LEAST_COVERAGE)
