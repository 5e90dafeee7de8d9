"""handgate refit, handgate false-accepts"""

import json
from dataclasses import asdict
from pathlib import Path

from appliance.cli.common import say
from appliance.files.models import read_matcher
from appliance.hardware.clock import SystemClock
from appliance.lab import site
from appliance.store.home import open_home


def refit(folder: Path, undo: bool) -> None:
    with open_home(folder) as home:
        if undo:
            home.matchers.replace(None, SystemClock().stamp())
            say("The bundled weights and threshold are in force.")
            return
        samples = site.site_samples(home.people.templates())
        model = site.refit(samples, home.rig, read_matcher().weights)
        home.matchers.replace(model, SystemClock().stamp())
    say("The site's own weights and threshold are in force.")
    false_accepts(folder)


def false_accepts(folder: Path) -> None:
    with open_home(folder) as home:
        samples, matcher = site.site_samples(home.people.templates()), home.matchers.in_force()
        prior = read_matcher().weights if home.matchers.refitted() else None
    found = site.false_accepts(samples, matcher, prior)
    report = {"weights": "site" if prior else "bundled", "threshold": round(matcher.threshold, 3)}
    print(json.dumps(report | asdict(found) | {"estimate": float(f"{found.estimate:.2g}")}))
