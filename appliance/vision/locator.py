"""Finds a hand from nothing, by fitting the model from each likely start."""

from appliance.vision.aam.fitter import Fit, fit
from appliance.vision.aam.model import Aam
from appliance.vision.arrays import Singles
from appliance.vision.board_image import BoardImage
from appliance.vision.sampling import Pyramid
from appliance.vision.starts import starts

BEYOND_DOUBT = 0.17  # a reconstruction error that ends the search
MOST_ERROR = 0.5  # past this, what was fitted is not a hand


def locate(aam: Aam, pyramid: Pyramid, board: BoardImage, empty: Singles) -> Fit | None:
    """The best fit, however poor; None if nothing on the board has anything like a finger."""
    best = None
    guesses = starts(aam.shape, board.greys - empty, board.pixels_per_mm)
    # The coarsest level rescues a poor start, but its few modes can spoil a good one.
    for start, levels in ((each, aam.levels[first:]) for each in guesses for first in (1, 0)):
        candidate = fit(aam, pyramid, board.in_frame(start), levels)
        if candidate.error < (best.error if best else 1):
            best = candidate
        if candidate.error < BEYOND_DOUBT:
            break
    return best
