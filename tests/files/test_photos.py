import io
import os

import numpy as np
import pytest
from PIL import Image

from appliance.errors import HandgateError
from appliance.files.photos import FORMATS, read_photo
from appliance.files.text import MAX_PHOTO_BYTES

GREYS = np.random.default_rng(0).integers(0, 255, (60, 80), np.uint8)


def encoded(image, kind):
    image.save(content := io.BytesIO(), kind)
    return content.getvalue()


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P"])
def test_any_colour_mode_reads_as_grey_whatever_its_name(tmp_path, mode):
    (tmp_path / "hand.JPG").write_bytes(encoded(Image.fromarray(GREYS).convert(mode), "PNG"))
    np.testing.assert_array_equal(read_photo(tmp_path / "hand.JPG"), GREYS)


@pytest.mark.parametrize("kind", FORMATS)
def test_half_a_file_is_refused(tmp_path, kind):
    whole = encoded(Image.fromarray(GREYS), kind)
    (tmp_path / "hand").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(HandgateError, match="truncated"):
        read_photo(tmp_path / "hand")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "Is a directory"),
        (lambda path: path.touch(), "is empty"),
        (os.mkfifo, "is empty"),
        (lambda path: path.write_text("id,name"), "is not an image"),
        (lambda path: (path.touch(), os.truncate(path, 100 * MAX_PHOTO_BYTES)), "limit of 64 MB"),
        (lambda path: Image.new("1", (8000, 8000)).save(path), "50 megapixels"),
        (lambda path: path.write_bytes(b"P5 60000 60000 255 "), "50 megapixels"),
        (
            lambda path: Image.new("L", (5000, 5001)).save(path, "WEBP", lossless=True, method=0),
            "25 megapixels",
        ),
        (lambda path: Image.new("I;16", (80, 60)).save(path), "more than 8 bits"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, make, message):
    make(tmp_path / "hand.png")
    with pytest.raises(HandgateError, match=rf"hand\.png.*{message}"):
        read_photo(tmp_path / "hand.png")
