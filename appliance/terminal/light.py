"""Holds the board at its calibrated brightness, as the lamp ages and the daylight changes."""

import math

from appliance.geometry.ailments import Ailment

LEAST_LEVEL = 0.05
TOLERANCE = 0.02
BLACK = 12  # a grey: with a dead lamp alone, a room gives more
AILING = 0.06  # off its target, when the lamp can do no more
# Grey goes roughly as the square root of light. A little under 2 never overshoots.
CORRECTION_POWER = 1.6


class LightControl:
    def __init__(self, level: float, target: float | None) -> None:
        """With no target grey, the level stays as it is."""
        self.level = level
        self._target = target
        self._changed_at = -math.inf

    def adjust(self, board_level: float, exposed_at: float, now: float) -> bool:
        """Whether the level has changed. A frame from before the last change says nothing."""
        if self._target is None or not self.lit(exposed_at):
            return False
        shortfall = self._target / max(board_level, 1.0)
        wanted = min(max(self.level * shortfall**CORRECTION_POWER, LEAST_LEVEL), 1.0)
        if abs(shortfall - 1) <= TOLERANCE or wanted == self.level:
            return False
        self.level, self._changed_at = wanted, now
        return True

    def lit(self, exposed_at: float) -> bool:
        """Whether a frame was taken at the present level."""
        return exposed_at >= self._changed_at

    def ailment(self, board_level: float) -> Ailment | None:
        if self._target and board_level < BLACK:
            return Ailment.BLACK_PICTURE
        if self._target and self.level == 1 and board_level < self._target * (1 - AILING):
            return Ailment.LAMP_WEAK
        if self._target and self.level == LEAST_LEVEL and board_level > self._target * (1 + AILING):
            return Ailment.GLARE
        return None
