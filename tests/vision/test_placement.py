import cv2
import numpy as np
import pytest

from appliance.files.photos import read_photo
from appliance.geometry import landmarks
from appliance.geometry.polyline import quarter_turn, unit
from appliance.geometry.reading import Hint, Reason
from appliance.geometry.rig import Rig
from appliance.simulator.conditions import Conditions
from appliance.simulator.hands import Hand, Pose
from appliance.simulator.scene import photograph


def refusal(reading):
    assert reading.millimetres is None
    return reading.reason


def scaled(frame, gain):
    return cv2.convertScaleAbs(frame, alpha=gain)


def test_a_good_placement_has_no_reason_and_no_hint(reader, rendered):
    reading = reader.read(rendered())
    assert (reading.reason, reading.hints) == (None, ())


def test_an_empty_board(reader):
    assert refusal(reader.read(photograph(None, Pose(), Conditions()))) is Reason.NO_HAND


@pytest.mark.parametrize(
    ("pose", "reason"),
    [
        ({"curled": (0, 1, 2, 3, 4)}, Reason.WRONG_SIZE),
        *(({"curled": (digit,)}, Reason.FINGERTIPS_HIDDEN) for digit in range(5)),
        ({"shift": (-55, 0)}, Reason.OUT_OF_FRAME),
        ({"shift": (0, -65)}, Reason.OUT_OF_FRAME),
    ],
)
def test_a_hand_that_is_not_all_there(reader, rendered, pose, reason):
    assert refusal(reader.read(rendered(**pose))) is reason


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda frame: cv2.GaussianBlur(frame, (0, 0), 5), Reason.BLURRED),
        (lambda frame: cv2.blur(frame, (1, 21)), Reason.BLURRED),
        (lambda frame: scaled(frame, 0.08), Reason.TOO_DARK),
        (lambda frame: scaled(frame, 0), Reason.TOO_DARK),
        (lambda frame: scaled(frame, 3), Reason.TOO_BRIGHT),
    ],
)
def test_a_poor_picture(reader, rendered, spoil, reason):
    assert refusal(reader.read(spoil(rendered()))) is reason


def test_a_dolls_hand(reader):
    doll = photograph(Hand.of_person(1, size=0.55), Pose(shift=(70, -10)), Conditions())
    assert refusal(reader.read(doll)) is Reason.WRONG_SIZE


def test_a_hand_that_shows_no_side_is_not_measured(reader, rendered):
    frame, mirror_rows = rendered().copy(), slice(reader.rig.mirror.box[3])
    frame[mirror_rows] = photograph(None, Pose(), Conditions())[mirror_rows]
    assert refusal(reader.read(frame)) is Reason.NO_THICKNESS


@pytest.mark.parametrize("heights", [(1, 1), (3, 3), (16, 28), (22, 22)])
def test_a_cut_out_is_not_measured_lying_down_or_held_up(reader, rendered, heights):
    """It has a real hand's outline from above, and is 2 mm of dark card in the mirror."""
    frame, mirror_rows = rendered().copy(), slice(reader.rig.mirror.box[3])
    frame[mirror_rows] = photograph(None, Pose(), Conditions())[mirror_rows]
    finger, palm = heights
    side = [(-110, 0, finger), (-60, 0, finger), (0, 0, palm), (120, 0, palm)]
    card = reader.rig.side_view.project([*side, *np.subtract(side[::-1], (0, 0, 2))])
    cv2.fillPoly(frame, [card.astype(np.int32)], 70)
    assert refusal(reader.read(frame)) is Reason.NO_THICKNESS


@pytest.mark.parametrize("tip", landmarks.TIPS)
@pytest.mark.parametrize("grey", [30, 150])
def test_one_real_fingertip_under_a_card(pegboard_reader, pegboard, tip, grey):
    photo = read_photo(pegboard / "p21_01.jpg")
    outline = pegboard_reader.read(photo).outline
    along = unit(outline[tip] - outline[[tip - 3, tip + 3]].mean(axis=0))
    card = outline[tip] + np.dot(
        [(-40, -44), (-40, 44), (40, 44), (40, -44)], (along, quarter_turn(along))
    )
    assert refusal(pegboard_reader.read(cv2.fillPoly(photo, [card.astype(np.int32)], grey)))


def test_a_finger_off_its_peg_earns_a_hint(reader, rendered):
    reading = reader.read(rendered(swing_degrees=(-14, 0, 0, 0, 0)))
    assert (reading.reason, reading.hints) == (None, (Hint.OFF_PEG,))


@pytest.mark.parametrize("swing", [-18, -19, -20])
def test_touching_fingers_earn_a_hint(reader, rendered, swing):
    reading = reader.read(rendered(swing_degrees=(0, 0, 0, swing, swing)))
    assert reading.reason is None
    assert Hint.FINGERS_TOUCHING in reading.hints


@pytest.mark.parametrize("thumb", [0, 10, 20])
def test_a_closed_hand_is_measured_wherever_its_thumb_lies(reader, rendered, thumb):
    reading = reader.read(rendered(2, swing_degrees=(thumb, 13, 0, -18, -34)))
    assert (reading.reason, reading.hints[0]) == (None, Hint.FINGERS_TOUCHING)


def test_fingers_with_no_line_between_them_leave_too_little_to_measure(reader, rendered):
    closed = rendered(1, swing_degrees=(0, 12, 0, -18.5, -31))
    silhouette = np.maximum(closed, 120)
    assert refusal(reader.read(silhouette)) is Reason.TOO_FEW_MEASUREMENTS


@pytest.mark.parametrize("seed", range(12))
def test_clutter_is_never_measured(reader_for, seed):
    random, frame = np.random.default_rng(seed), np.full((768, 1024), 40, np.uint8)
    cv2.circle(frame, (600, 384), 170, 170, cv2.FILLED)
    for end in random.integers((100, 50), (900, 700), (random.integers(2, 9), 2)):
        cv2.line(frame, (600, 384), end, 170, int(random.integers(30, 90)))
    reading = reader_for(Rig(mm_per_pixel=0.25)).read(cv2.blur(frame, (3, 3)))
    assert refusal(reading)


@pytest.mark.parametrize("name", ["p01_01", "p21_01", "p38_03", "p56_03", "p73_06"])
@pytest.mark.parametrize("hidden_mm", [6, 12, 30])
def test_real_fingertips_under_the_cloth(pegboard_reader, pegboard, name, hidden_mm):
    photo = read_photo(pegboard / f"{name}.jpg")
    longest = pegboard_reader.read(photo).outline[landmarks.TIPS, 0].min()
    photo[:, : round(longest + 4 * hidden_mm)] = 30
    reason = refusal(pegboard_reader.read(photo))
    if hidden_mm < 30:  # beyond that, too little of a hand is left to say what is wrong
        assert reason is Reason.FINGERTIPS_HIDDEN
