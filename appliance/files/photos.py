"""Photographs as 8-bit grey."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from appliance.errors import HandgateError
from appliance.files.text import MAX_PHOTO_BYTES, read_bytes, write_bytes
from appliance.geometry.arrays import Grey
from appliance.geometry.rig import Rig

MAX_PIXELS = 50_000_000
MAX_WEBP_PIXELS = 25_000_000  # its decoder takes 16 bytes for each
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "PPM", "WEBP")


def read_photo(path: Path) -> Grey:
    """Pixels as stored: a rig describes the sensor, so an orientation tag is ignored."""
    content = read_bytes(path, MAX_PHOTO_BYTES)
    if not content:
        raise HandgateError(f"{path} is empty")
    too_many_pixels = HandgateError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            photo = Image.open(io.BytesIO(content), formats=FORMATS)
        if photo.width * photo.height > MAX_PIXELS:
            raise too_many_pixels
        if photo.format == "WEBP" and photo.width * photo.height > MAX_WEBP_PIXELS:
            raise HandgateError(f"{path} is a WebP of over {MAX_WEBP_PIXELS // 10**6} megapixels")
        if photo.mode.startswith(("I", "F")):
            raise HandgateError(f"{path} has more than 8 bits a pixel: save it with 8")
        photo.draft("L", None)  # a JPEG then decodes its luma alone
        return np.array(photo.convert("L"))
    except UnidentifiedImageError as error:
        raise HandgateError(f"{path} is not an image ({', '.join(FORMATS)})") from error
    except Image.DecompressionBombError as error:
        raise too_many_pixels from error
    except (OSError, SyntaxError, ValueError) as error:
        raise HandgateError(f"{path} is truncated or damaged: {error}") from error


def read_frame(rig: Rig, path: Path) -> Grey:
    """A photograph that this rig could have taken."""
    frame = read_photo(path)
    try:
        rig.check_frame(frame.shape)
    except HandgateError as error:
        raise HandgateError(f"{path}: {error}") from error
    return frame


def write_picture(path: Path, picture: Grey) -> None:
    write_bytes(path, as_png(picture))


def as_png(picture: Grey) -> bytes:
    Image.fromarray(picture).save(content := io.BytesIO(), "PNG", compress_level=1)
    return content.getvalue()
