"""handgate refit, handgate false-accepts"""

import json
from dataclasses import asdict
from pathlib import Path

from appliance.cli.acting import act_now
from appliance.cli.common import say
from appliance.cli.progress import bars
from appliance.files.models import read_matcher
from appliance.lab import refit as fitting
from appliance.store.home import Home, open_home


def refit(folder: Path, undo: bool) -> None:
    with open_home(folder) as home:
        if undo:
            home.matchers.replace(None, act_now(home.journal))
            say("The bundled weights and threshold are in force.")
            return
        samples = fitting.site_samples(home.templates)
        with bars() as progress:
            model = fitting.refit(samples, home.rig, read_matcher(), progress)
        before = home.matchers.in_force().threshold
        home.matchers.replace(model, act_now(home.journal))
    say(
        f"The site's own weights are in force. The threshold was {before:.3f},"
        f" and is now {model.fitted.threshold:.3f}; `handgate refit --undo` goes back."
    )
    false_accepts(folder)


def false_accepts(folder: Path) -> None:
    with open_home(folder) as home:
        samples, matcher = fitting.site_samples(home.templates), home.matchers.in_force()
        prior = read_matcher().weights if home.matchers.refitted() else None
        alike = _alike(home, {each.person for each in samples})
    with bars() as progress:
        found = fitting.false_accepts(samples, matcher, prior, progress)
    report = {"weights": "site" if prior else "bundled", "threshold": round(matcher.threshold, 3)}
    if alike:
        say("If a pair under `alike` is one person, it inflates the estimate.")
    estimate = float(f"{found.estimate:.2g}")
    print(json.dumps(report | asdict(found) | {"estimate": estimate, "alike": sorted(alike)}))


def _alike(home: Home, tried: set[str]) -> set[tuple[str, ...]]:
    """Pairs of IDs, of which one's template would pass for the other."""
    gallery, id_of = home.galleries.whole(), home.people.id_of
    return {
        tuple(sorted((str(id_of(person)), str(id_of(other)))))
        for person in tried
        if (hand := home.templates.hand_of(person)) is not None
        for other in gallery.resembling(hand)
        if other != person
    }
