"""handgate train"""

from pathlib import Path

from appliance.cli.common import say
from appliance.files.models import write_models
from appliance.files.photos import read_photo, write_picture
from appliance.lab.training import FALSE_ACCEPT_TARGET, Corpus, train
from appliance.vision.overlay import draw_reading
from appliance.vision.reading import Reading


def run(photos: Path, out: Path, overlays: Path | None) -> None:
    corpus = Corpus.read(photos)
    if overlays:
        for photo in corpus.model_labelled():
            picture = draw_reading(read_photo(photo.path), Reading(outline=photo.outline))
            write_picture(overlays / f"{photo.path.stem}.label.png", picture)
    say(f"Training on {len(corpus.labelled) + len(corpus.visits)} photographs...")
    aam, matcher = train(corpus)
    write_models(out, aam, matcher)
    say(
        f"Wrote {out}. Threshold: {matcher.threshold:.3f} ({FALSE_ACCEPT_TARGET:.2%} false accepts)"
    )
