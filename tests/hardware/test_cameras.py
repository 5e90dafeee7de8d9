import sys
import time
import tomllib
from contextlib import closing

import cv2
import numpy as np
import pytest

from appliance.errors import HandgateError
from appliance.geometry.rig import Exposure
from appliance.hardware import wiring
from appliance.hardware.assembly import open_camera
from appliance.hardware.drivers import pi_camera
from appliance.hardware.drivers.pwm_lamp import PwmLamp
from appliance.hardware.drivers.usb_camera import UsbCamera
from tests.pi import camera as fake
from tests.pi.bench import ROOT

EXPOSURE = Exposure(microseconds=8333, gain=1.5, focus=2.25)
USB = wiring.Camera(kind="usb", size=(1280, 720))


@pytest.fixture
def camera(pi):
    PwmLamp().set_level(0.3)
    with closing(pi_camera.PiCamera(wiring.Camera(), EXPOSURE, 4)) as camera:
        yield camera


def test_nothing_of_a_pi_camera_is_left_automatic(camera):
    (configuration,) = camera._camera.configurations
    assert configuration["controls"] == {
        "ExposureTime": 8333,
        "AnalogueGain": 1.5,
        "AwbEnable": False,
        "ColourGains": (1.8, 1.8),
        "Sharpness": 0,
        "NoiseReductionMode": "minimal",
        "FrameDurationLimits": (33_333, 33_333),
        "AfMode": "manual",
        "LensPosition": 2.25,
    }
    assert configuration["sensor"]["output_size"] == (2304, 1296)
    assert camera._camera.tuning == {"rpi.contrast": {"ce_enable": 0}}


def test_both_streams_are_luma_with_no_padding_and_the_camera_is_configured_once(camera):
    for _ in range(10):  # more than it has buffers
        frame = camera.capture(time.monotonic())
    full = frame.full()
    assert (frame.preview.shape, full.shape) == ((324, 576), (1296, 2304))
    assert max(full.max(), frame.preview.max()) < 255
    camera.adjust(Exposure())
    assert len(camera._camera.configurations) == 1


def test_no_frame_is_from_before_the_light_changed(camera):
    changed = time.monotonic() + 0.1
    assert changed <= camera.capture(changed).time <= time.monotonic()


def test_new_controls_have_taken_hold_by_the_next_frame(camera):
    before = camera.capture(time.monotonic()).preview.mean()
    camera.adjust(EXPOSURE.model_copy(update={"microseconds": 2083}))
    assert camera.capture(time.monotonic()).preview.mean() / before == pytest.approx(
        0.25 ** (1 / 2.2), 0.03
    )


def test_a_lens_that_cannot_focus_is_not_told_to(pi, monkeypatch):
    monkeypatch.setattr(fake.Picamera2, "camera_controls", fake.CONTROLS)
    assert open_camera(wiring.Camera(), EXPOSURE, 4).focus_steps == ()


def test_a_hung_pi_camera_gives_an_error_and_can_still_be_closed(pi, camera, monkeypatch):
    monkeypatch.setattr(pi_camera, "WAIT_SECONDS", 0.01)
    (pi.folder / "hung").touch()
    with pytest.raises(HandgateError, match="sends no frames"):
        camera.capture(time.monotonic())


def test_a_picamera2_that_was_built_for_another_numpy_is_explained(pi, monkeypatch, tmp_path):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "picamera2")
    with pytest.raises(HandgateError, match=r"size changed\): run `sudo make install`"):
        open_camera(wiring.Camera(), None, 4)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert "simplejpeg>=1.9" in extras["pi"]


class V4l2Device:
    """Its queue holds the frames that came while nobody was reading."""

    def __init__(self, *_):
        self.controls = {cv2.CAP_PROP_FPS: 30, cv2.CAP_PROP_FOCUS: -1}
        self.queue, self.is_plugged = [time.monotonic() - 5] * 4, True
        self.set, self.get = self.controls.__setitem__, self.controls.__getitem__

    def isOpened(self):  # noqa: N802
        return True

    def grab(self):
        self.was_queued = bool(self.queue)
        self.controls[cv2.CAP_PROP_POS_MSEC] = 1e3 * (self.queue or [time.monotonic()]).pop()
        return self.is_plugged

    def retrieve(self):
        return True, np.full((720, 1280, 3), 0 if self.was_queued else 200, np.uint8)


def test_a_usb_camera_drops_its_queue_holds_its_exposure_and_reports_a_pulled_plug(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", V4l2Device)
    camera = UsbCamera(USB, None, 2)
    frame = camera.capture(time.monotonic())
    assert (frame.preview.shape, frame.full().shape, frame.full().min()) == (
        (360, 640),
        (720, 1280),
        200,
    )
    camera.adjust(EXPOSURE)
    held = (cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTOFOCUS)
    assert [*map(camera._device.get, held)] == [1, 125, 0]
    camera._device.is_plugged = False
    with pytest.raises(HandgateError, match="check its cable"):
        camera.capture(0)


def test_a_usb_camera_that_is_not_there_is_named(tmp_path):
    with pytest.raises(HandgateError, match="video9 will not open"):
        open_camera(USB.model_copy(update={"device": str(tmp_path / "video9")}), None, 2)
