"""The light and the lens under which a hand is rendered."""

from dataclasses import dataclass

LIGHT_BOARD, DARK_BOARD = 0.8, 0.015  # the share of light reflected


@dataclass(frozen=True)
class Conditions:
    board: float = LIGHT_BOARD
    lamp: tuple[float, float, float] = (20.0, -25.0, 400.0)
    lamp_output: float = 1.0  # of a new lamp's
    shadow: float = 0.35  # the share of light that a shadow takes
    blur_px: float = 0.7
    noise: float = 2.0  # grey levels
