"""The seconds that each step of a visit takes, in this process."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from appliance.errors import HandgateError
from appliance.geometry.arrays import Floats, Grey
from appliance.geometry.rig import Rig
from appliance.geometry.sight import Frame
from appliance.matching.adaptation import bounded_distance
from appliance.matching.matcher import Matcher
from appliance.matching.template import Template
from appliance.simulator.camera import FRAME_SECONDS
from appliance.store.home import Home
from appliance.terminal.proof import whose_hand
from appliance.vision.preview import preview_of
from appliance.vision.reader import HandReader
from appliance.vision.tracker import Tracker

GLIDE_MM = 3.0  # from frame to frame

Item = TypeVar("Item")
Result = TypeVar("Result")


def timed(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[tuple[float, Result]]:
    for item in items:
        began = time.perf_counter()
        result = work(item)
        yield time.perf_counter() - began, result


def deciding(
    reader: HandReader, matcher: Matcher, template: Template, frames: Iterable[Grey]
) -> list[float]:
    """From a decoded photograph to accept or reject. One that is not measured does not count."""

    def decide(frame: Grey) -> bool | None:
        if (millimetres := reader.read(frame).millimetres) is None:
            return None
        return matcher.accepts(bounded_distance(matcher, template, matcher.probe([millimetres])))

    return [seconds for seconds, decision in timed(decide, frames) if decision is not None]


def glide_shifts(rig: Rig) -> list[int]:
    """In pixels: a hand that is never still, and goes to and fro at 90 mm a second."""
    return [round(GLIDE_MM * rig.pixels_per_mm) * (abs(at - 6) - 3) for at in range(13)]


def gliding(rig: Rig, frame: Grey) -> Iterator[Grey]:
    return (np.roll(frame, shift, axis=1) for shift in glide_shifts(rig))


def tracking(reader: HandReader, moving: Iterable[Grey]) -> list[float]:
    """Each frame after the one in which the hand is found, with the making of its preview."""
    tracker, shrink = Tracker(reader), reader.rig.shrink

    def track(numbered: tuple[int, Grey]) -> bool:
        number, full = numbered
        was_following = tracker.is_following
        frame = Frame(number * FRAME_SECONDS, preview_of(full, shrink), shrink, lambda: full)
        tracker.update(frame, measure=True)
        return was_following

    seconds = [seconds for seconds, counts in timed(track, enumerate(moving)) if counts]
    if not seconds:
        raise HandgateError("the tracker never found the hand")
    return seconds


def identifying(home: Home, probes: Iterable[Floats]) -> list[float]:
    """As the daemon does it: with a look for changes, and the nearest templates decrypted."""

    def identify(probe: Floats) -> object:
        return whose_hand(home, home.galleries.whole(), probe)

    home.galleries.whole()
    return [seconds for seconds, _ in timed(identify, probes)]
