"""handgate measure"""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from appliance.cli.batches import on_every_core
from appliance.cli.reading import reader_for
from appliance.errors import HandgateError
from appliance.files.photos import as_png, read_frame
from appliance.files.text import write_bytes
from appliance.files.toml import read_toml
from appliance.geometry import landmarks, scheme
from appliance.geometry.reading import Reading
from appliance.geometry.rig import Rig
from appliance.vision.overlay import draw_reading


def run(rig_file: Path, images: Sequence[str], as_json: bool, draw: Path | None) -> None:
    reader = reader_for(read_toml(rig_file, Rig))

    def read(image: str) -> tuple[dict[str, Any], bytes | None]:
        try:
            frame = read_frame(reader.rig, Path(image))
        except HandgateError as error:
            failure = {"status": "error", "reason": str(error)}
            return _report(image, Reading(), reader.rig) | failure, None
        reading = reader.read(frame)
        picture = as_png(draw_reading(frame, reading)) if draw else None
        return _report(image, reading, reader.rig), picture

    for report, picture in on_every_core(read, images):
        if draw and picture:
            write_bytes(_unused_name(draw, Path(report["file"]).stem), picture)
        print(json.dumps(report) if as_json else _as_text(report), flush=True)


def _report(image: str, reading: Reading, rig: Rig) -> dict[str, Any]:
    rounded = [] if reading.millimetres is None else reading.millimetres.round(2).tolist()
    taken = {
        name: mm for name, mm in zip(scheme.NAMES, rounded, strict=False) if not math.isnan(mm)
    }

    def named(names: Iterable[str]) -> dict[str, float | None]:
        return {name: taken.get(name) for name in names}

    report = {
        "file": image,
        "status": "retry" if reading.reason else "ok",
        "reason": reading.reason,
        "hints": reading.hints,
        "axes": named(name for name in scheme.AXES if rig.mirror or name not in scheme.THICKNESSES),
        "distances": named(scheme.DISTANCES),
        "details": named(scheme.DETAILS),
    }
    if reading.outline is None:
        return report
    tips = reading.outline[landmarks.TIPS].round(1).tolist()
    return report | {"fingertips": dict(zip(landmarks.DIGITS, tips, strict=True))}


def _as_text(report: dict[str, Any]) -> str:
    if report["status"] == "error":
        return f"error: {report['reason']}"
    if report["status"] == "retry":
        return f"{report['file']}: place again: {report['reason']}"
    lines = [f"{report['file']}: ok" + "".join(f"; {hint}" for hint in report["hints"])]
    for name, mm in (report["axes"] | report["distances"]).items():
        lines.append(f"  {name:<24}" + ("  missing" if mm is None else f"{mm:6.1f} mm"))
    return "\n".join(lines)


def _unused_name(folder: Path, stem: str) -> Path:
    """Never an existing file: the folder may be the one that holds the photographs."""
    names = (folder / f"{stem}.fit{number or ''}.png" for number in count())
    return next(name for name in names if not name.exists())
