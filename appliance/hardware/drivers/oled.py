"""A 128 x 64 OLED on I2C. A thread draws it: a picture takes longer to send than a frame lasts."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any

from luma.core.error import Error as LumaError
from luma.core.interface.serial import i2c
from luma.oled import device as devices
from PIL import Image, ImageDraw, ImageFont

from appliance.hardware.wiring import Oled

SIZE = (128, 64)
WANDER_PX = 3  # a prompt that stays for years would burn in
REFRESH_SECONDS, RETRY_SECONDS = 30.0, 5.0
NO_OPERATION, PANEL_OFF = 0xE3, 0xAE
BRIGHT, DIM = 0xCF, 0x10
FONT_SIZES = (
    (16, 13),
    (13, 11),
    (11, 10),
    (10, 9),
)  # headline and detail; the first pair that fits
UNIFONT, UNIFONT_SIZE = Path("/usr/share/fonts/opentype/unifont/unifont.otf"), 16

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


class _Bus(i2c):  # type: ignore[misc]
    """A display that has lost power for a moment still answers, but is blank until it is set up."""

    def __init__(self, port: int, address: int) -> None:
        super().__init__(port=port, address=address)
        self.is_set_up = False
        self._set_up: list[tuple[int, ...]] = []

    def command(self, *codes: int) -> None:
        if not self.is_set_up:
            self._set_up.append(codes[1:] if codes[0] == PANEL_OFF else codes)
        super().command(*codes)

    def set_up_again(self) -> None:
        for codes in filter(None, self._set_up):
            super().command(*codes)


class OledDisplay:
    def __init__(self, wiring: Oled) -> None:
        self._wiring = wiring
        self._text, self._changed = ("", ""), Event()
        self.fault: str | None = None

    def show(self, headline: str, detail: str) -> None:
        self._text = headline, detail
        self._changed.set()

    def wake(self) -> None:
        self._changed.set()

    @contextmanager
    def opened(self) -> Iterator[tuple[Any, _Bus]]:
        try:
            bus = _Bus(port=self._wiring.bus, address=self._wiring.address)
            try:
                bus.command(NO_OPERATION)  # luma keeps every device it makes, even one that fails
                device = getattr(devices, self._wiring.kind)(bus)
                bus.is_set_up = True
                yield device, bus
                device.hide()
            finally:
                bus.cleanup()
        except LumaError as error:
            raise OSError(str(error)) from error

    def keep_drawn(self, stop: Event) -> None:
        while not stop.is_set():
            try:
                with self.opened() as (device, bus):
                    self._draw_on(device, bus, stop)
            except OSError as error:
                self.fault = str(error)
                stop.wait(RETRY_SECONDS)

    def _draw_on(self, device: Any, bus: _Bus, stop: Event) -> None:
        is_new = True
        while not stop.is_set():
            self._changed.clear()
            bus.set_up_again()
            device.contrast(BRIGHT if is_new else DIM)
            device.display(picture(*self._text, wander=int(time.monotonic() / REFRESH_SECONDS)))
            self.fault = None
            is_new = not stop.is_set() and self._changed.wait(REFRESH_SECONDS)


def picture(headline: str, detail: str, wander: int = 0) -> Image.Image:
    width, height = SIZE[0] - WANDER_PX, SIZE[1] - WANDER_PX
    for sizes in FONT_SIZES:
        texts = [(headline, sizes[0]), *((text, sizes[1]) for text in detail.splitlines())]
        lines = [line for text, size in texts for line in _lines(text, size, width)]
        fits = all(font.getlength(line, "1") <= width for line, font, _ in lines)
        if fits and sum(pitch for _, _, pitch in lines) + 2 <= height:
            break
    image = Image.new("1", SIZE)
    x, y = divmod(wander % (WANDER_PX + 1) ** 2, WANDER_PX + 1)
    for line, font, pitch in lines:
        ImageDraw.Draw(image).text((x, y), line, 1, font)
        y += pitch
    return image


def _lines(text: str, size: int, width: int) -> Iterator[tuple[str, Font, int]]:
    """Each with its font and height."""
    if not text.isascii() and (font := _any_script()):  # a name: one line, in the font's one size
        while font.getlength(text, "1") > width:
            text = text[:-1]
        yield text, font, UNIFONT_SIZE
        return
    line, plain = "", _font(size)
    clauses = re.split(r"(?<=,) ", text)  # "week" stays with its hours
    is_short = all(plain.getlength(each, "1") <= width for each in clauses)
    for word in clauses if is_short else text.split():
        if line and plain.getlength(f"{line} {word}", "1") > width:
            yield line, plain, size + 1
            line = ""
        line = f"{line} {word}".strip()
    if line:
        yield line, plain, size + 1


@cache
def _font(size: int) -> Font:
    return ImageFont.load_default(size)


@cache
def _any_script() -> Font | None:
    return ImageFont.truetype(UNIFONT, UNIFONT_SIZE) if UNIFONT.exists() else None
