"""`make soak` shows these on a whole terminal."""

from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest

from appliance.access.alarms import Switch
from appliance.errors import HandgateError
from appliance.geometry.sight import Frame
from appliance.hardware.drivers.contacts import Chatter
from appliance.hardware.fresh_camera import FreshCamera

PICTURES = np.random.default_rng(1).integers(0, 256, (40, 16, 16), np.uint8)


def showing(pictures):
    frames = (Frame(0, each, 1, None) for each in cycle(pictures))
    return FreshCamera(
        SimpleNamespace(frame_seconds=0, capture=lambda _: next(frames), close=lambda: None)
    )


@pytest.mark.parametrize("buffers", [1, 4])
def test_a_camera_that_goes_round_its_buffers_never_opens(buffers):
    with pytest.raises(HandgateError, match="repeats its pictures"):
        showing(PICTURES[:buffers])


def test_no_picture_is_handed_over_twice_even_of_a_long_loop():
    camera = showing(PICTURES.repeat(2, axis=0))
    np.testing.assert_equal([camera.capture(0).preview for _ in range(32)], PICTURES[8:])
    with pytest.raises(HandgateError, match="repeats its pictures"):
        camera.capture(0)


def test_a_black_picture_may_repeat():
    assert not showing(np.zeros((1, 16, 16), np.uint8)).capture(0).preview.any()


@pytest.mark.parametrize(("apart", "is_pinned"), [(0.05, True), (0.2, True), (0.5, False)])
def test_a_contact_chatters_only_if_it_is_faster_than_use_and_until_it_is_quiet(apart, is_pinned):
    chatter = Chatter()
    for number in range(200):
        chatter.note({Switch.EXIT}, now := number * apart)
    chatter.note(set(), now + 4)
    assert chatter.pinned == ({Switch.EXIT} if is_pinned else set())
    chatter.note(set(), now + 6)
    assert not chatter.pinned
