"""A report's parts, and the one HTML file that holds them all."""

import base64
import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from jinja2 import Environment
from matplotlib.figure import Figure
from PIL import Image

from appliance.geometry.arrays import Grey

PHOTO_PIXELS = 520  # on its longer side


@dataclass(frozen=True)
class Picture:
    caption: str
    address: str  # a data URI

    @classmethod
    def of_chart(cls, caption: str, figure: Figure) -> Self:
        with warnings.catch_warnings(action="ignore"):  # of a name's letters that the font lacks
            figure.savefig(content := io.BytesIO(), format="png", dpi=130)
        return cls(caption, _address("png", content))

    @classmethod
    def of_photo(cls, caption: str, picture: Grey) -> Self:
        photo = Image.fromarray(picture)
        photo.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
        photo.save(content := io.BytesIO(), "JPEG", quality=82)
        return cls(caption, _address("jpeg", content))


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    table: Sequence[Sequence[object]] = ()  # the first row is its header
    pictures: Sequence[Picture] = ()


def render(title: str, parts: dict[str, list[Section]]) -> str:
    source = Path(__file__).with_name("page.html").read_text("utf-8")
    return Environment(autoescape=True).from_string(source).render(title=title, parts=parts)


def _address(kind: str, content: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
