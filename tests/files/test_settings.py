import shutil
from pathlib import Path

import pytest

from appliance.access.settings import Settings
from appliance.errors import HandgateError
from appliance.files.models import AAM, BUNDLED, CHECKSUMS, LOCATOR, MATCHER, read_matcher
from appliance.files.toml import read_toml
from appliance.files.vision_models import read_aam, read_locator
from appliance.geometry.rig import Rig
from appliance.simulator.reference import reference_rig

REFERENCE = Path(__file__).parents[2] / "calibration" / "reference-rig.toml"
ZONE = 'timezone = "UTC"\n'


@pytest.mark.parametrize(
    ("model", "text", "message"),
    [
        (Settings, "", "timezone: Field required"),
        (Settings, 'timezone = "Europe/Londn"', "not an IANA time zone, such as Europe/London"),
        (Settings, ZONE + "[door]\nunlock_second = 3", "door.unlock_second: unknown setting"),
        (Settings, ZONE + "[door]\nunlock_seconds = 600", "less than or equal to 60"),
        (Settings, ZONE + "[door]\nunlock_seconds = nan", "door.unlock_seconds"),
        (Settings, ZONE + "[door]\nunlock_seconds = true", "valid number"),
        (Settings, ZONE + "[door", "not valid TOML"),
        (Settings, "a = " + "[" * 5000, "nested too deeply|not valid TOML"),
        pytest.param(Settings, 'a. "b,".' * 500 + "c = 1", "nested too deeply", id="long key"),
        pytest.param(Settings, "a = " + "9" * 5000, "not valid TOML", id="long number"),
        (Rig, "", "give either mm_per_pixel or a"),
        (Rig, "mm_per_pixel = 0", "mm_per_pixel: .*greater than"),
        (Rig, "mm_per_pixel = 0.25\npegs = [[1, 2]]", "five pegs or none, not 1"),
        (Rig, "mm_per_pixel = 0.25\nversion = 2", "newer Handgate"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(tmp_path, model, text, message):
    (tmp_path / "file.toml").write_text(text)
    with pytest.raises(HandgateError, match=rf"file\.toml.*({message})"):
        read_toml(tmp_path / "file.toml", model)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2304", "1000", "board_box must be"),
        ("400.0", "-400.0", "above the board"),
        ("3.141592653589793", "0.0", "does not look down"),
        ("1800, 1296]", "507, 267]", "too small to show a hand"),
        ("1740.0", "17.4", "0.02 to 1 mm a pixel"),
    ],
)
def test_an_impossible_camera_is_refused(tmp_path, old, new, message):
    (tmp_path / "rig.toml").write_text(REFERENCE.read_text().replace(old, new))
    with pytest.raises(HandgateError, match=message):
        read_toml(tmp_path / "rig.toml", Rig)


def test_the_published_rig_is_the_one_that_is_rendered():
    assert read_toml(REFERENCE, Rig).model_dump() == reference_rig().model_dump()


@pytest.mark.parametrize(
    "harm", [lambda x: b"", lambda x: x[:5000], lambda x: x[:9000] + b"?" + x[9001:]]
)
@pytest.mark.parametrize(
    ("name", "read"), [(AAM, read_aam), (LOCATOR, read_locator), (MATCHER, read_matcher)]
)
def test_a_damaged_model_is_named(tmp_path, name, read, harm):
    shutil.copy(BUNDLED / CHECKSUMS, tmp_path)
    (tmp_path / name).write_bytes(harm((BUNDLED / name).read_bytes()))
    with pytest.raises(HandgateError, match=f"{name} is damaged"):
        read(tmp_path)
