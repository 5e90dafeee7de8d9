"""The printed target's size: as it is designed, and as an installer has measured it."""

from typing import Annotated

from pydantic import Field

from appliance.geometry.rig import Table

SQUARES, SQUARE_MM = (14, 10), 18.0  # the most that both A4 and Letter print
SIZE_MM = (SQUARES[0] * SQUARE_MM, SQUARES[1] * SQUARE_MM)
PRINT_ERROR = 0.02  # any more, and the holes miss the pegs: it was not printed at 100%
WIDTHS_MM, HEIGHTS_MM = (
    (round(mm * (1 - PRINT_ERROR)), round(mm * (1 + PRINT_ERROR))) for mm in SIZE_MM
)
THICKEST_MM = 8.0  # it must go over the pegs


class Sheet(Table):
    width_mm: Annotated[float, Field(ge=WIDTHS_MM[0], le=WIDTHS_MM[1])]
    height_mm: Annotated[float, Field(ge=HEIGHTS_MM[0], le=HEIGHTS_MM[1])]
    thickness_mm: Annotated[float, Field(ge=0, le=THICKEST_MM)]
    mirror: bool = True  # whether the unit has one to show it to
