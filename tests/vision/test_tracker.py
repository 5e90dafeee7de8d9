from functools import cache

import numpy as np
import pytest

from appliance.geometry.reading import Reason
from appliance.geometry.sight import Frame
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.scene import USUAL_GAIN, expose, render
from appliance.vision.tracker import Tracker

FRAME_SECONDS = 0.1


@pytest.fixture(scope="module")
def light(reader):
    @cache
    def of(person, shift, shrink):
        hand = Hand.of_person(person) if person else None
        return render(reader.rig, Conditions(), hand, Pose(shift=(shift, 0)), shrink)

    return of


@pytest.fixture
def show(reader, light):
    """Gives one tracker its next frame."""
    tracker, random, times = Tracker(reader), np.random.default_rng(0), iter(range(10_000))

    def frame(person=None, shift=0, gain=1.0, daylight=0.0, shade=1.0, measure=True):
        def picture(shrink):
            scene = light(person, shift, shrink)
            window = 1 + daylight * np.linspace(-1, 1, scene.shape[1], dtype=np.float32)
            window[: len(window) // 3] *= shade
            return expose(scene * window, USUAL_GAIN * gain, 2 / shrink, random)

        taken = Frame(next(times) * FRAME_SECONDS, picture(4), 4, lambda: picture(1))
        return tracker.update(taken, measure)

    return frame


def first_answer(sights):
    return next(sight for sight in sights if sight.snapshots or sight.reason)


def test_a_hand_is_measured_twice_and_only_once_it_is_still(show):
    assert not show().occupied
    arriving = [show(1, shift) for shift in range(90, 0, -10)]
    assert all(sight.occupied and not sight.snapshots and not sight.reason for sight in arriving)
    resting = [show(1) for _ in range(3)]
    assert [len(sight.snapshots) for sight in resting] == [0, 0, 2]
    first, second = (each.millimetres for each in resting[-1].snapshots)
    assert 0 < np.nanmedian(np.abs(first - second)) < 0.1
    assert not show().occupied


def test_a_hand_that_creeps_is_told_to_hold_still(show):
    assert first_answer(show(1, shift=step / 2) for step in range(40)).reason is Reason.MOVING


def test_a_hand_that_jumps_is_found_again(show):
    show(1, shift=70)
    assert first_answer(show(1) for _ in range(5)).snapshots


def test_two_hands_never_share_a_pair_of_snapshots(show, matcher):
    assert not any(show(1).snapshots for _ in range(2))  # one snapshot is now taken
    first, second = (each.millimetres for each in first_answer(show(2) for _ in range(6)).snapshots)
    assert matcher.distance(first, second) < matcher.threshold / 3


def test_a_hand_that_is_there_from_the_first_frame_leaves_no_ghost(show):
    assert show(1, measure=False).occupied
    assert not show().occupied


def test_a_hand_at_rest_never_fades_into_the_background(show):
    show()
    assert all(show(1, measure=False).occupied for _ in range(150))


def test_changes_of_light_are_not_a_hand(show):
    slow = [show(daylight=step / 200) for step in range(80)]
    sudden = [show(gain=0.4), show(gain=1.1, daylight=-0.3)]
    assert not any(sight.occupied for sight in slow + sudden)
    assert first_answer(show(1, daylight=-0.3) for _ in range(6)).snapshots


def test_a_lasting_hard_shadow_becomes_part_of_the_board(show):
    show()
    occupied = [show(shade=0.5, measure=False).occupied for _ in range(60)]
    assert occupied[0]
    assert not any(occupied[45:])
    assert first_answer(show(1, shade=0.5) for _ in range(6)).snapshots


def test_black_frames_do_not_spoil_the_background(show):
    level = show().board_level
    for _ in range(10):
        show(gain=0)
    assert show(1).board_level == pytest.approx(level, rel=0.1)
    assert first_answer(show(1) for _ in range(6)).snapshots


def test_the_boards_level_ignores_the_hand(show):
    assert show().board_level == pytest.approx(show(1).board_level, rel=0.02)


def test_a_failed_lamp_is_reported(show):
    assert first_answer(show(gain=0.003) for _ in range(40)).reason is Reason.TOO_DARK


def test_a_fault_is_told_only_once_the_hand_is_at_rest(reader, rendered):
    tracker, preview = Tracker(reader), rendered()[::4, ::4]
    frames = (Frame(time / 30, preview, 4, lambda: rendered(curled=(3,))) for time in range(3))
    reasons = [tracker.update(frame, measure=True).reason for frame in frames]
    assert reasons == [None, None, Reason.FINGERTIPS_HIDDEN]


def test_the_second_snapshot_is_judged_on_its_own_picture(reader, rendered):
    tracker, preview = Tracker(reader), rendered()[::4, ::4]
    for time, full in enumerate([rendered(), rendered(), rendered(curled=(3,))]):
        sight = tracker.update(Frame(time / 30, preview, 4, full.copy), measure=True)
    assert (sight.snapshots, bool(sight.reason)) == ((), True)
