"""picamera2 over the simulator's camera, with the habits that libcamera's virtual one lacks."""

import time
from pathlib import Path
from types import MappingProxyType, SimpleNamespace

import numpy as np

from appliance.geometry.rig import Exposure

CONTROL_LAG, QUEUED_SECONDS, PADDING = 7, 0.5, 64
CONTROLS = ("ExposureTime", "AnalogueGain", "AwbEnable", "ColourGains", "FrameDurationLimits")
libcamera = SimpleNamespace(
    ColorSpace=SimpleNamespace(Sycc=lambda: "full range"),
    controls=SimpleNamespace(
        AfModeEnum=SimpleNamespace(Manual="manual"),
        draft=SimpleNamespace(NoiseReductionModeEnum=SimpleNamespace(Minimal="minimal")),
    ),
)


class Picamera2:
    folder: Path  # the unit's; files in it unplug the camera, or hang it
    stage: object
    camera_controls = (*CONTROLS, "Sharpness", "NoiseReductionMode", "AfMode", "LensPosition")
    camera_properties = MappingProxyType({"Model": "imx708"})
    has_started = False  # libcamera, which then ignores any other tuning

    def __init__(self, number, tuning=None):
        self.tuning = None if Picamera2.has_started else tuning
        self.configurations, self.held = [], 0
        self._sensor = self.open_sensor()
        self._pending, self._is_waiting = [], False

    def open_sensor(self):
        # Only the process with the camera loads the renderer.
        from appliance.simulator.camera import SimulatedCamera
        from appliance.simulator.conditions import Conditions
        from appliance.simulator.reference import reference_rig

        return SimulatedCamera(self.stage, reference_rig(), Conditions())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @classmethod
    def global_camera_info(cls):
        cls.has_started = True
        return [] if (cls.folder / "unplugged").exists() else [{"Model": "imx708"}]

    @staticmethod
    def load_tuning_file(name):
        return {"rpi.contrast": {"ce_enable": 1}}

    @staticmethod
    def find_tuning_algo(tuning, name):
        return tuning[name]

    def create_video_configuration(self, **configuration):
        return configuration

    def configure(self, configuration):
        self.configurations.append(configuration)
        self._apply(self._offered(configuration["controls"]))

    def stream_configuration(self, name):
        return self.configurations[-1][name]

    def start(self):
        pass

    def set_controls(self, controls):
        self._pending = [None] * CONTROL_LAG + [self._offered(controls)]

    def capture_request(self, wait=None, flush=None):
        if any((self.folder / name).exists() for name in ("hung", "unplugged")):
            self._is_waiting = True
            time.sleep(wait or 1e6)
            raise TimeoutError
        assert self.held < self.configurations[-1]["buffer_count"], "every buffer is held"
        if self._pending and (controls := self._pending.pop(0)):
            self._apply(controls)
        frame = self._sensor.capture(flush / 1e9 if flush else 0)
        self.held += 1
        # Unless it is told otherwise, it hands over a frame that has waited in its queue.
        return _Request(self, frame, frame.time - (0 if flush else QUEUED_SECONDS))

    def cancel_all_and_flush(self):
        self._is_waiting = False

    def close(self):
        assert not self._is_waiting, "the real one would now wait for ever"
        Picamera2.has_started = False

    def _offered(self, controls):
        if unknown := controls.keys() - {*self.camera_controls}:
            raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
        return controls

    def _apply(self, controls):
        self.controls = controls
        self._sensor.adjust(
            Exposure(
                microseconds=controls["ExposureTime"],
                gain=controls["AnalogueGain"],
                focus=controls.get("LensPosition"),
            )
        )


class _Request:
    def __init__(self, camera, frame, exposed):
        self._camera, self._frame = camera, frame
        exposure = camera.controls["ExposureTime"] - 7  # a whole number of lines
        read_out = round(exposed * 1e9) + 1000 * exposure
        self._metadata = camera.controls | {"ExposureTime": exposure, "SensorTimestamp": read_out}

    def get_metadata(self):
        return self._metadata

    def make_array(self, name):
        luma = self._frame.full() if name == "main" else self._frame.preview
        assert luma.shape[::-1] == self._camera.stream_configuration(name)["size"]
        return np.pad(luma, ((0, len(luma) // 2), (0, PADDING)), constant_values=255)

    def release(self):
        self._camera.held -= 1
        self._frame = None
