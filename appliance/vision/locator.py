"""Finds a hand from nothing, by fitting the model from each likely start."""

from appliance.vision.aam.fitter import Fit, fit
from appliance.vision.aam.model import Aam
from appliance.vision.arrays import Singles
from appliance.vision.board_image import BoardImage
from appliance.vision.sampling import Pyramid
from appliance.vision.starts import starts

BEYOND_DOUBT = 0.34  # a reconstruction error that ends the search


def locate(aam: Aam, pyramid: Pyramid, board: BoardImage, empty: Singles) -> Fit | None:
    """The best fit, if it is a hand's."""
    best = None
    for start in starts(aam.shape, board.greys - empty, board.pixels_per_mm):
        # The coarsest level rescues a poor start, but its few modes can spoil a good one.
        for levels in (aam.levels[1:], aam.levels):
            candidate = fit(aam, pyramid, board.in_frame(start), levels)
            if best is None or candidate.error < best.error:
                best = candidate
        if best and best.error < BEYOND_DOUBT:
            break
    return best if best and best.is_a_hand else None
