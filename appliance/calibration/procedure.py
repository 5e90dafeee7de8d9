"""Calibration from first step to last. A step that fails says why, and is asked for again."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import Protocol, Self, TypeVar

import numpy as np
from pydantic import ValidationError

from appliance.calibration import fittings, optics
from appliance.calibration.sheet import Sheet
from appliance.calibration.studio import Studio, steepness
from appliance.calibration.target import Corners, Target
from appliance.errors import HandgateError
from appliance.files.toml import describe
from appliance.geometry import board
from appliance.geometry.arrays import Grey
from appliance.geometry.rig import Camera, Mirror, Rig
from appliance.hardware.interfaces import AdjustableCamera, Light, Setting

TRIES = 5
LEAST_CORNERS, LEAST_FLAT_CORNERS, LEAST_REFLECTED_CORNERS = 30, 80, 10
MOST_BLUR_MM = 1.0
MOST_ASIDE_MM = 5.5  # nothing tells a web's height, so it is best seen from straight above
LEAST_MOVE_PX = 20.0
LIGHT_BOARD = 130.0  # grey, where paper is 205

Result = TypeVar("Result")


class Step(Enum):
    FLAT = "Lay the target flat on the board, over the pegs, with its arrow towards the mirror"
    FINGERTIPS_UP = "Take it off the pegs, and prop up its edge at the fingertips' end by 10 cm"
    WRIST_UP = "Prop up its edge at the wrist's end instead"
    MIRROR_SIDE_UP = "Prop up the edge with the arrow instead"
    THUMB_SIDE_UP = "Prop up the edge opposite the arrow instead"
    BEYOND_FINGERTIPS = "Rest it on top of the pegs, about 8 cm towards the fingertips' end"
    BEYOND_WRIST = "Rest it on them about 8 cm towards the wrist's end, and prop it level"
    FACING_MIRROR = "Stand its arrow edge 4 cm from the mirror, and lean it back halfway to flat"
    EMPTY = "Take the target away, and wipe the board"
    FLAT_AGAIN = "Last, lay it flat again as at first"


TILTS = (Step.FINGERTIPS_UP, Step.WRIST_UP, Step.MIRROR_SIDE_UP, Step.THUMB_SIDE_UP)


class Operator(Protocol):
    def arrange(self, step: Step) -> None:
        """Returns once that is done, and hands are clear."""

    def tell(self, news: str) -> None: ...


@dataclass
class Calibration:
    studio: Studio
    operator: Operator
    target: Target
    mains_hz: int = 50
    has_mirror: bool = True
    has_fittings: bool = True  # pegs and corner dots
    _views: list[Corners] = field(default_factory=list)
    _size: tuple[int, int] = (0, 0)

    @classmethod
    def of(
        cls,
        camera: AdjustableCamera,
        lamp: Light | None,
        operator: Operator,
        sheet: Sheet,
        setting: Setting,
    ) -> Self:
        target = Target(sheet.width_mm, sheet.height_mm, sheet.thickness_mm)
        mains_hz, _, is_a_unit = setting
        has_mirror = sheet.mirror and is_a_unit
        return cls(Studio(camera, lamp), operator, target, mains_hz, has_mirror, is_a_unit)

    @property
    def steps(self) -> list[Step]:
        return [each for each in Step if self.has_mirror or each is not Step.FACING_MIRROR]

    def run(self) -> Rig:
        try:
            self._ask(Step.FLAT, self._set_up_camera)
            for step in (*TILTS, Step.BEYOND_FINGERTIPS, Step.BEYOND_WRIST):
                self._ask(step, partial(self._add_view, tilted=step in TILTS))
            lens = optics.solve_lens(self._views, self._size)
            camera = optics.place_camera(lens, self._views[0], self.target.thickness_mm)
            self._tell_where(lens, camera)
            mirror = None
            if self.has_mirror:
                mirror = self._ask(Step.FACING_MIRROR, lambda: self._mirror(lens, camera))
            rig = self._ask(Step.EMPTY, lambda: self._finish(Rig(camera=camera, mirror=mirror)))
            self._ask(Step.FLAT_AGAIN, lambda: self._check_steady(lens))
            return rig
        except ValidationError as error:
            raise HandgateError(f"the result is no possible rig: {describe(error)}") from error

    def _ask(self, step: Step, work: Callable[[], Result]) -> Result:
        for _ in range(TRIES - 1):
            self.operator.arrange(step)
            try:
                return work()
            except HandgateError as error:
                self.operator.tell(f"Not yet: {error}.")
        self.operator.arrange(step)
        return work()

    def _set_up_camera(self) -> None:
        """Focus comes before any measurement, because it changes the scale."""
        self.studio.expose(self.mains_hz)
        self.studio.focus()
        frame = self.studio.picture()
        flat = self._corners(frame, LEAST_FLAT_CORNERS)
        self._size = frame.shape[1], frame.shape[0]
        optics.check_aim(flat, self._size)
        per_mm = np.linalg.norm(np.diff(optics.plane_view(flat).project(np.eye(3)[::2]), axis=0))
        if (blur := 1 / (steepness(frame) * per_mm)) > MOST_BLUR_MM:
            raise HandgateError(f"edges are spread over {blur:.1f} mm: wipe the lens, or focus it")
        self._views = [flat]
        self.operator.tell(f"In focus: edges are spread over {blur:.2f} mm.")

    def _add_view(self, tilted: bool) -> None:
        view = self._corners(self.studio.picture(), LEAST_CORNERS)
        if any(_distance(view, earlier) < LEAST_MOVE_PX for earlier in self._views):
            raise HandgateError("the target lies as it did in an earlier picture")
        if tilted:
            optics.check_tilt(view, self._views[0])
        self._views.append(view)

    def _tell_where(self, lens: optics.Optics, camera: Camera) -> None:
        x, y, height = camera.position
        tilt = math.degrees(math.acos(abs(lens.pose(self._views[0])[0][2, 2])))
        self.operator.tell(
            f"The lens is {height:.1f} mm above the board, {tilt:.1f}° from upright."
            f" The corners fit within {lens.misfit_mm:.3f} mm."
        )
        if self.has_fittings and math.hypot(x, y) > MOST_ASIDE_MM:
            self.operator.tell(
                f"It is over ({x:.0f}, {y:.0f}). That will do, but units that share templates"
                f" agree best with each lens within {int(MOST_ASIDE_MM)} mm of over the cross."
            )

    def _check_steady(self, lens: optics.Optics) -> None:
        """A knock on the way would otherwise become what the dots are held to."""
        last = self._corners(self.studio.picture(), LEAST_FLAT_CORNERS)
        optics.check_steady(lens, self._views[0], last)

    def _mirror(self, lens: optics.Optics, camera: Camera) -> Mirror:
        frame = self.studio.picture()
        direct, reflected = self._corners(frame, LEAST_CORNERS), self.target.find_reflected(frame)
        if len(reflected.places) < LEAST_REFLECTED_CORNERS:
            raise HandgateError(
                "too little of the target shows in the mirror: check its tilt, and the aim"
            )
        return optics.solve_mirror(lens, camera, direct, reflected)

    def _finish(self, rig: Rig) -> Rig:
        if len(self.target.find(self.studio.picture()).places):
            raise HandgateError("the target is still in view")
        if self.studio.board_grey(rig) > LIGHT_BOARD:
            self.studio.expose(self.mains_hz)
        response = self.studio.check_light()
        frame, found = self.studio.picture(), dict[str, object]()
        if self.has_fittings:
            rig = Rig.model_validate(rig.model_dump() | {"pegs": fittings.find_pegs(rig, frame)})
            found["empty_board"] = fittings.survey_empty_board(rig, frame)
        if self.studio.has_lamp:
            found["board_level"] = self.studio.board_grey(rig)
            self.operator.tell(f"The lamp gives {response.lamp_share:.0%} of the board's light.")
        found |= {"exposure": self.studio.exposure, "lamp_level": self.studio.lamp}
        return Rig.model_validate(
            rig.model_dump() | found | {"peg_diameter_mm": board.PEG_DIAMETER}
        )

    def _corners(self, frame: Grey, least: int) -> Corners:
        corners = self.target.find(frame)
        if len(corners.places) < least:
            raise HandgateError(
                f"only {len(corners.places)} of the target's corners show, and {least} must"
            )
        return corners


def _distance(one: Corners, other: Corners) -> float:
    """How far the corners that both show have moved in the picture, at most."""
    first, second = np.nonzero((one.places[:, None] == other.places).all(axis=2))
    moves = np.linalg.norm(one.pixels[first] - other.pixels[second], axis=1)
    return float(moves.max()) if len(moves) else np.inf
