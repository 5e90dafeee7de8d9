"""The geometry of a camera, board, pegs and mirror, as a rig file states it."""

import hashlib
import math
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Final, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt, model_validator

from appliance.errors import HandgateError, NewerError
from appliance.geometry.lens import Lens
from appliance.geometry.view import View

VERSION: Final = 1
LEAST_FRAME_MM = 50

Positive = Annotated[StrictFloat, Field(gt=0)]
Count = Annotated[StrictInt, Field(ge=0)]
Pixel = tuple[StrictFloat, StrictFloat]
Vector = tuple[StrictFloat, StrictFloat, StrictFloat]
Disc = tuple[StrictFloat, StrictFloat, Positive]  # x, y and radius, in pixels
Box = tuple[Count, Count, Count, Count]  # left, top, right, bottom; the last two exclusive


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Camera(Table):
    size: tuple[Count, Count]
    focal_px: Positive
    centre_px: Pixel
    distortion: Vector | None = None  # k1, k2, k3
    position: Vector
    rotation: Vector
    board_box: Box  # the part of the frame that shows nothing but the board, from above

    @property
    def view(self) -> View:
        view = View.pinhole(self.focal_px, self.centre_px, self.position, self.rotation)
        if self.distortion is None:
            return view
        return replace(view, lens=Lens(complex(*self.centre_px), self.focal_px, self.distortion))


class Mirror(Table):
    point: Vector
    normal: Vector
    box: Box  # the part of the frame that shows the mirror


class Exposure(Table):
    """What the camera is held at. The focus changes the picture's scale too."""

    microseconds: Annotated[StrictInt, Field(ge=100, le=33_000)] = 10_000
    gain: Annotated[StrictFloat, Field(ge=1, le=16)] = 1.0
    focus: Annotated[StrictFloat, Field(ge=0, le=1000)] | None = None  # in the driver's own unit


class EmptyBoard(Table):
    marks: Annotated[tuple[Disc, ...], Field(min_length=2, max_length=8)]
    spots: Annotated[tuple[Disc, ...], Field(max_length=200)] = ()  # pegs, screws: not dirt


class Rig(Table):
    version: Literal[1] = VERSION
    mm_per_pixel: Annotated[StrictFloat, Field(ge=0.02, le=1)] | None = None
    camera: Camera | None = None
    mirror: Mirror | None = None
    pegs: tuple[Pixel, ...] = ()  # their heads, thumb side first
    peg_diameter_mm: Annotated[StrictFloat, Field(gt=0, le=20)] = 4.0  # where a finger touches
    board_level: Annotated[StrictFloat, Field(ge=10, le=245)] | None = None  # grey, when well lit
    lamp_level: Annotated[StrictFloat, Field(ge=0.05, le=1)] = 0.6  # at start
    exposure: Exposure | None = None  # only calibration gives a rig one
    empty_board: EmptyBoard | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_not_newer(cls, values: object) -> object:
        """First, or its new keys would be named as mistakes."""
        match values:
            case {"version": int(version)} if version > VERSION:
                raise NewerError
        return values

    @model_validator(mode="after")
    def _describes_one_real_rig(self) -> Self:
        if (self.mm_per_pixel is None) == (self.camera is None):
            raise ValueError("give either mm_per_pixel or a [camera] table")
        if len(self.pegs) not in (0, 5):
            raise ValueError(f"pegs must list five pegs or none, not {len(self.pegs)}")
        if self.camera:
            _check_box("camera.board_box", self.camera.board_box, self.camera.size)
            if self.camera.position[2] <= 0:
                raise ValueError("camera.position must be above the board (z > 0)")
            if not (self.top_view.projection @ (*self.camera.position[:2], 0, 1))[2] > 0:
                raise ValueError("with this camera.rotation, it does not look down at the board")
            if not 1 <= self.pixels_per_mm <= 50:
                raise ValueError("camera.focal_px and position must give 0.02 to 1 mm a pixel")
            left, top, right, bottom = self.camera.board_box
            if min(right - left, bottom - top) < LEAST_FRAME_MM * self.pixels_per_mm:
                raise ValueError("camera.board_box is too small to show a hand")
            if lens := self.top_view.lens:
                corners = (complex(x, y) for x in (left, right) for y in (top, bottom))
                if max(abs(corner - lens.centre) for corner in corners) > lens.reach_px:
                    raise ValueError("camera.distortion folds the picture over itself")
        if self.mirror:
            if not self.camera:
                raise ValueError("a [mirror] needs a [camera] table in place of mm_per_pixel")
            _check_box("mirror.box", self.mirror.box, self.camera.size)
            if not any(self.mirror.normal):
                raise ValueError("mirror.normal must not be zero")
        return self

    @cached_property
    def top_view(self) -> View:
        if self.camera:
            return self.camera.view
        assert self.mm_per_pixel
        return View.orthographic(self.mm_per_pixel)

    @cached_property
    def side_view(self) -> View | None:
        if self.mirror is None:
            return None
        return self.top_view.reflected(self.mirror.point, self.mirror.normal)

    @cached_property
    def pixels_per_mm(self) -> float:
        """The scale on the board: good for sizing a search, too rough for a measurement."""
        x, y = self.camera.centre_px if self.camera else (0.0, 0.0)
        here, next_to_it = self.top_view.unproject([(x, y), (x + 1, y)])
        return float(1 / np.linalg.norm(next_to_it - here))

    @property
    def shrink(self) -> int:
        """Of the stream that is tracked: to about a pixel a millimetre."""
        return 1 << max(0, round(math.log2(self.pixels_per_mm)))

    @cached_property
    def digest(self) -> str:
        """Names the geometry: the same for two rig files only if hands measure alike on both."""
        geometry = self.model_dump_json(include={"mm_per_pixel", "camera", "pegs"})
        return hashlib.sha256(geometry.encode()).hexdigest()[:16]

    def check_frame(self, shape: tuple[int, ...]) -> None:
        size = f"{shape[1]} x {shape[0]} pixels"
        if self.camera and shape[::-1] != self.camera.size:
            width, height = self.camera.size
            raise HandgateError(f"the image is {size}, but the rig's camera is {width} x {height}")
        if min(shape) < LEAST_FRAME_MM * self.pixels_per_mm:
            raise HandgateError(f"at the rig's scale, {size} are too few to show a hand")

    def board_box(self, frame_shape: tuple[int, ...]) -> Box:
        return self.camera.board_box if self.camera else (0, 0, frame_shape[1], frame_shape[0])


def _check_box(name: str, box: Box, size: tuple[int, int]) -> None:
    left, top, right, bottom = box
    if not (left < right <= size[0] and top < bottom <= size[1]):
        raise ValueError(f"{name} must be [left, top, right, bottom] inside camera.size")
