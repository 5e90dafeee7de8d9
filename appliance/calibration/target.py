"""The ChArUco target: its pattern, and its corners in a picture."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.calibration.sheet import SIZE_MM, SQUARE_MM, SQUARES
from appliance.geometry.arrays import Grey, Points, Singles
from appliance.geometry.board import PEGS

MARKER_MM = 14.0  # seven cells of 2 mm
TOP_LEFT = (-126.0, 85.0)  # on the board, when the target lies over the pegs
PEG_CLEARANCE_MM = 9.0

_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_100)
_BOARD = cv2.aruco.CharucoBoard(SQUARES, SQUARE_MM, MARKER_MM, _DICTIONARY)
_CORNERS = np.asarray(_BOARD.getChessboardCorners(), float)[:, :2] * (1, -1) + TOP_LEFT
_MARKER_CENTRES = np.array(_BOARD.getObjPoints()).mean(axis=1)[:, :2]
_IS_CLEAR = np.linalg.norm(_CORNERS[:, None] - PEGS, axis=2).min(axis=1) > PEG_CLEARANCE_MM
_REFINEMENT = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 30, 0.005)


class Corners(NamedTuple):
    places: Points  # (x, y, 0) on the target, in millimetres
    pixels: Points


@dataclass(frozen=True)
class Target:
    """As it came out of the printer, which may be a percent off and not alike both ways."""

    width_mm: float = SIZE_MM[0]
    height_mm: float = SIZE_MM[1]
    thickness_mm: float = 0.0  # with its backing

    def find(self, frame: Grey) -> Corners:
        markers, names = _markers(frame)
        pixels, ids = None, None
        if markers:
            detector = cv2.aruco.CharucoDetector(_BOARD)
            pixels, ids, _, _ = detector.detectBoard(frame, markerCorners=markers, markerIds=names)
        if pixels is None or ids is None or len(ids) < 2:
            return Corners(np.empty((0, 3)), np.empty((0, 2)))
        places, rough = _CORNERS[ids.ravel()], np.asarray(pixels, np.float32).reshape(-1, 2)
        per_mm = np.linalg.norm(np.diff(rough, axis=0), axis=1).min() / SQUARE_MM
        # Within the white margin, so that no marker's own corner pulls at it.
        reach = max(2, int(per_mm * (SQUARE_MM - MARKER_MM) / 2) - 1)
        exact = cv2.cornerSubPix(frame, rough, (reach, reach), (-1, -1), _REFINEMENT)
        printed = places * np.divide((self.width_mm, self.height_mm), SIZE_MM)
        clear = _IS_CLEAR[ids.ravel()]
        return Corners(np.pad(printed, ((0, 0), (0, 1)))[clear], np.asarray(exact, float)[clear])

    def find_reflected(self, frame: Grey) -> Corners:
        places, pixels = self.find(np.ascontiguousarray(frame[:, ::-1]))
        return Corners(places, pixels * (-1, 1) + (frame.shape[1] - 1, 0))


def _markers(frame: Grey) -> tuple[list[Singles], NDArray[np.int32]]:
    """Those that lie in one plane: a few read as others in the mirror, and would spoil the rest."""
    outlines, ids, _ = cv2.aruco.ArucoDetector(_DICTIONARY).detectMarkers(frame)
    known = [] if ids is None else np.flatnonzero(ids.ravel() < len(_MARKER_CENTRES))
    if len(known) < 6:
        return [], np.empty(0, np.int32)
    seen, names = np.array(outlines, np.float32)[known], np.array(ids, np.int32).ravel()[known]
    slack = float(np.median(np.linalg.norm(seen[:, 0, 0] - seen[:, 0, 1], axis=1))) / 2
    _, agree = cv2.findHomography(_MARKER_CENTRES[names], seen.mean(axis=(1, 2)), cv2.RANSAC, slack)
    return list(seen[agree.ravel() > 0]), names[agree.ravel() > 0]


def pattern(pixels_per_mm: int) -> Grey:
    size = tuple(round(side * pixels_per_mm) for side in SIZE_MM)
    return np.asarray(_BOARD.generateImage(size), np.uint8)
