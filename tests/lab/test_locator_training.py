import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from appliance.geometry import landmarks
from appliance.lab.drawing.outlines import varied_outline
from appliance.lab.locator_lessons import lessons
from appliance.lab.photo_sets import read_labelled_set
from appliance.vision.chains import nearest_on
from appliance.vision.window import CELL


@pytest.fixture(scope="module")
def labelled(photos):
    return read_labelled_set(photos / "outlines")


def test_drawn_fingers_often_touch_and_never_cross(labelled):
    random, examples = np.random.default_rng(0), [photo.outline_mm for photo in labelled]
    outlines = np.array([varied_outline(examples, random) for _ in range(300)])
    tips = np.array(landmarks.TIPS[1:])
    assert (np.diff(outlines[:, tips, 1]) * np.diff(outlines[:, tips[::3], 1]) > 0).all()
    sides = ((each[tips[1] : tips[1] + 6], each[[tips[2] - 3]]) for each in outlines)
    gaps = np.array(
        [
            np.linalg.norm(nearest_on(side @ (1, 1j), joint @ (1, 1j)) - joint @ (1, 1j))
            for side, joint in sides
        ]
    )
    assert 0.25 < np.mean(gaps < 3) < 0.75


def test_the_network_learns_and_its_tflite_file_agrees_with_it(pytorch, labelled):
    import torch

    from appliance.lab.locator_training import convert, train_locator

    windows, outlines = (each[:4] for each in next(lessons(labelled, np.random.default_rng(0))))
    steps = 120
    network = train_locator(iter([(windows, outlines)] * steps), steps, range(steps))
    expected = network(torch.from_numpy(windows[:1, None])).detach().numpy()[0]

    interpreter = Interpreter(model_content=convert(network))
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], windows[:1, ..., None])
    interpreter.invoke()
    maps = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0].transpose(
        2, 0, 1
    )
    assert np.abs(maps - expected).mean() < 0.05 * expected.std()
    rows, columns = np.unravel_index(maps.reshape(len(maps), -1).argmax(axis=1), maps.shape[1:])
    peaks = (np.column_stack([columns, rows]) + 0.5) * CELL - 0.5
    assert np.nanmedian(np.linalg.norm(peaks - outlines[0], axis=1)) < CELL
