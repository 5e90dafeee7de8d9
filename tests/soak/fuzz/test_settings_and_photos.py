"""The other files that people hand over."""

import io

import numpy as np
import pytest
from hypothesis import strategies as st
from PIL import Image

from appliance.access.settings import Settings
from appliance.files.photos import FORMATS, read_photo
from appliance.files.toml import read_toml, toml_text
from appliance.simulator.reference import reference_rig
from appliance.web.settings import ConsoleSettings
from tests.soak.fuzz.cases import fuzz, mutated, refusals

VALUES = (
    *("0", "-1", "0.0", "1e308", "1e-308", "nan", "9" * 30, "9" * 5000, "true", '""', '"\\u0000"'),
    *("[]", "[[]]", "{}", "[0, 0, 0]", "[0.0, 0.0]", "2025-01-01", "0001-01-01", "07:00:00"),
)


@st.composite
def with_an_odd_value(draw, text):
    lines = text.splitlines()
    place = draw(st.sampled_from([x for x, line in enumerate(lines) if "=" in line or "," in line]))
    key, equals, _ = lines[place].rpartition("=")
    lines[place] = f"{key}{equals} {draw(st.sampled_from(VALUES))}{'' if equals else ','}"
    return "\n".join(lines).encode()


@pytest.mark.parametrize("sample", [Settings(timezone="UTC"), reference_rig(), ConsoleSettings()])
@fuzz(700, st.data())
def test_settings_are_refused_or_can_be_written_back(tmp_path, sample, data):
    path, text = tmp_path / "file.toml", toml_text(sample)
    path.write_bytes(data.draw(with_an_odd_value(text) | mutated(text.encode())))
    with refusals() as refused:
        values = read_toml(path, type(sample))
    if refused:
        assert str(path) in refused[0]
    else:
        path.write_text(toml_text(values))
        assert read_toml(path, type(sample)).model_dump() == values.model_dump()


@pytest.mark.parametrize("kind", FORMATS)
@fuzz(400, st.sampled_from(["L", "RGB"]), st.data())
def test_a_photograph_is_refused_or_is_grey(tmp_path, kind, mode, data):
    greys = np.random.default_rng(0).integers(0, 255, (6, 8), np.uint8)
    Image.fromarray(greys).convert(mode).save(content := io.BytesIO(), kind)
    (path := tmp_path / "hand").write_bytes(data.draw(mutated(content.getvalue())))
    with refusals() as refused:
        photo = read_photo(path)
    assert str(path) in refused[0] if refused else (photo.dtype, photo.ndim) == (np.uint8, 2)
