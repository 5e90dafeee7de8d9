"""A bare hand and forearm inside an outline: rounded, lit, creased and with nails."""

import cv2
import numpy as np

from appliance.geometry import landmarks
from appliance.geometry.arrays import Grey, Points, Singles, as_complex, as_points
from appliance.geometry.landmarks import RUNGS
from appliance.geometry.polyline import unit
from appliance.lab.drawing.canvas import Canvas, laid_over, oval
from appliance.vision.chains import subdivided


def draw_skin(canvas: Canvas, outline: Points, arm: Points) -> tuple[Singles, Grey]:
    """Brightness about 1, and how much of each pixel the skin covers."""
    random = canvas.random
    digits = [_curved(outline[tip - RUNGS : tip + RUNGS + 1]) for tip in landmarks.TIPS]
    palm = np.vstack([outline[[0, 1, 11, 12, 22, 32, 42]], _curved(outline[52:]), arm[::-1]])
    cover = canvas.blank()
    for part in (palm, *digits):
        canvas.fill(cover, part)
    seams = canvas.blank()
    for digit, chain in enumerate(digits):
        canvas.stroke(seams, chain[(4 if digit == 0 else 0) : -1 if digit == 4 else None], 255)
    brightness = _shading(canvas, cover, seams) * _creases(canvas, outline)
    brightness *= 1 - random.uniform(0, 0.6) / 255 * canvas.blurred(seams, random.uniform(0, 1))
    for grain_mm, depth in ((40, 0.16), (8, 0.07), (2, 0.07)):
        brightness *= 1 + canvas.mottle(grain_mm, depth * random.random())
    return _with_nails(canvas, brightness, cover, outline), cover


def _shading(canvas: Canvas, cover: Grey, seams: Grey) -> Singles:
    random = canvas.random
    flesh = ((cover > 127) & (seams < 150)).view(np.uint8)
    inward = cv2.distanceTransform(flesh, cv2.DIST_L2, 3) / np.float32(canvas.pixels_per_mm)
    rim = np.exp(inward * np.float32(-1 / random.uniform(1.5, 7)))
    height = canvas.blurred(np.sqrt(inward * np.float32(12)), 1) * np.float32(canvas.pixels_per_mm)
    lamp = random.normal(0, 0.16, 2).astype(np.float32) / 8
    slope = cv2.Sobel(height, -1, 1, 0) * lamp[0] + cv2.Sobel(height, -1, 0, 1) * lamp[1]
    return np.asarray((1 - random.uniform(-0.1, 0.55) * rim) * (1 + slope.clip(-0.5, 0.4)), "f4")


def _creases(canvas: Canvas, outline: Points) -> Singles:
    random, lines = canvas.random, canvas.blank()
    for digit in landmarks.DIGITS:
        for rung in landmarks.rungs(outline, digit)[2:]:
            for _ in range(random.integers(3)):
                ends = rung + random.uniform(0, 0.6) * (rung.mean(axis=0) - rung)
                jitter = random.normal(0, 1.5 * canvas.pixels_per_mm, (2, 2))
                canvas.stroke(lines, ends + jitter, random.uniform(60, 255))
    corners = outline[[0, 11, 12, 22, 42, 52, 54, 55]]
    for _ in range(random.integers(7)):
        chain = random.dirichlet(np.full(len(corners), 0.25), 3) @ corners
        canvas.stroke(lines, _curved(_curved(chain)), random.uniform(60, 255))
    depth = random.uniform(-0.1, 0.45) / 255
    return np.asarray(1 - depth * canvas.blurred(lines, random.uniform(0, 1)), np.float32)


def _with_nails(canvas: Canvas, brightness: Singles, cover: Grey, outline: Points) -> Singles:
    """A long nail adds to `cover`."""
    random, per_mm = canvas.random, canvas.pixels_per_mm
    if random.random() < 0.3:  # palm up
        return brightness
    nails = canvas.blank()
    half_length, half_width, overhang = random.uniform((4.5, 3.5, -2.5), (8.5, 6, 2)) * per_mm
    for digit, tip in landmarks.TIP.items():
        along = unit(outline[tip] - landmarks.rungs(outline, digit)[2].mean(axis=0))
        centre = outline[tip] + (overhang - half_length) * along
        canvas.fill(nails, oval(centre, half_length * along, half_width * along[::-1] * (-1, 1)))
    np.maximum(cover, nails, out=cover)
    polished = random.random() < 0.3
    shade = random.uniform(0.1, 1.8) if polished else random.uniform(0.9, 1.4)
    return laid_over(brightness, np.asarray(shade * (0.5 + brightness / 2), np.float32), nails)


def _curved(chain: Points) -> Points:
    return as_points(subdivided(as_complex(chain)))
