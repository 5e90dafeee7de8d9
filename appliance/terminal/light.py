"""Holds the board at its calibrated brightness, as the lamp ages and the daylight changes."""

import math

LEAST_LEVEL = 0.05
TOLERANCE = 0.02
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
        if self._target is None or exposed_at < self._changed_at:
            return False
        shortfall = self._target / max(board_level, 1.0)
        wanted = min(max(self.level * shortfall**CORRECTION_POWER, LEAST_LEVEL), 1.0)
        if abs(shortfall - 1) <= TOLERANCE or wanted == self.level:
            return False
        self.level, self._changed_at = wanted, now
        return True
