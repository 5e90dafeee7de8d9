"""handgate measure"""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from appliance.cli.common import reader_for
from appliance.errors import HandgateError
from appliance.files.photos import read_frame, write_picture
from appliance.geometry import landmarks, scheme
from appliance.geometry.reading import Reading
from appliance.geometry.rig import Rig
from appliance.vision.overlay import draw_reading


def run(rig_file: Path, images: Sequence[str], as_json: bool, draw: Path | None) -> None:
    reader = reader_for(rig_file)
    for image in images:
        try:
            frame = read_frame(reader.rig, Path(image))
        except HandgateError as error:
            report = _report(image, Reading(), reader.rig) | {
                "status": "error",
                "reason": str(error),
            }
        else:
            reading = reader.read(frame)
            report = _report(image, reading, reader.rig)
            if draw:
                write_picture(_unused_name(draw, Path(image).stem), draw_reading(frame, reading))
        print(json.dumps(report) if as_json else _as_text(report), flush=True)


def _report(image: str, reading: Reading, rig: Rig) -> dict[str, Any]:
    def named(names: Iterable[str]) -> dict[str, float | None]:
        taken = reading.millimetres
        values = {name: math.nan if taken is None else taken[scheme.INDEX[name]] for name in names}
        return {name: None if math.isnan(mm) else round(mm, 2) for name, mm in values.items()}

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
