"""The names, options and help of the commands that work on whole sets of photographs."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from appliance.errors import HandgateError

LOCATOR_STEPS = 10_000

Outlines = Annotated[Path | None, typer.Option(help="A set with landmarks, in place of outlines/.")]

app = typer.Typer()


@app.command()
def evaluate(
    folder: Annotated[Path, typer.Argument(help="Photographs, with manifest.csv and rig.toml.")],
    out: Annotated[Path, typer.Option(help="The report to write.")] = Path("report.html"),
    manifest: Annotated[Path | None, typer.Option(help="In place of the folder's.")] = None,
    rig: Annotated[Path | None, typer.Option(help="In place of the folder's.")] = None,
    models: Annotated[Path | None, typer.Option(help="What `train` wrote, to test those.")] = None,
    outlines: Outlines = None,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train on these people, leaving each out in turn.")
    ] = False,
) -> None:
    """Measure error rates on a set of photographs, and run both papers' experiments on it."""
    _require("lab", "matplotlib")
    from appliance.cli import evaluate

    evaluate.run(folder, out, manifest, rig, models, outlines, retrain)


@app.command()
def train(
    out: Annotated[Path, typer.Option(help="Where to write the models.")],
    photos: Annotated[
        Path | None,
        typer.Option(envvar="HANDGATE_PHOTOS", help="The folder with outlines/ and pegboard/."),
    ] = None,
    captures: Annotated[
        Path | None, typer.Option(help="Your own set, in place of pegboard/.")
    ] = None,
    outlines: Outlines = None,
    keep_locator: Annotated[
        bool, typer.Option("--keep-locator", help="Keep the bundled network: no PyTorch is needed.")
    ] = False,
    steps: Annotated[
        int, typer.Option(min=20, max=10**6, help="Of the locator's training.")
    ] = LOCATOR_STEPS,
    overlays: Annotated[
        Path | None, typer.Option(help="Draw the model-made labels into this folder.")
    ] = None,
) -> None:
    """Train the locator, the appearance model and the matcher, and set the thresholds."""
    if photos:
        outlines, captures = outlines or photos / "outlines", captures or photos / "pegboard"
    if not (outlines and captures):
        raise HandgateError("give --photos, or both --outlines and --captures")
    if not keep_locator:
        _require("train", "torch", "litert_torch")
    from appliance.cli import train

    train.run(outlines, captures, out, None if keep_locator else steps, overlays)


def _require(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise HandgateError(
            f"{missing[0]} is missing: in Handgate's folder, run pip install '.[{extra}]'"
        )
