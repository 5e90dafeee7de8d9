"""handgate identify"""

import json
from collections.abc import Sequence
from pathlib import Path

from appliance.access.records import Details
from appliance.cli.reading import read_each
from appliance.errors import HandgateError
from appliance.geometry.reading import Reading
from appliance.store.home import open_home
from appliance.terminal.proof import whose_hand


def run(folder: Path, images: Sequence[str]) -> None:
    with open_home(folder) as home:
        gallery = home.galleries.whole()

        def answer(reading: Reading | HandgateError) -> Details:
            if isinstance(reading, HandgateError):
                return {"decision": "error", "id": None, "reason": str(reading)}
            if reading.millimetres is None:
                return {"decision": "retry", "id": None, "reason": reading.reason}
            probe = gallery.matcher.probe([reading.millimetres])
            person, matches, grounds = whose_hand(home, gallery, probe)
            if person and matches:
                return {"decision": "accept", "id": person.id, **grounds}
            return {"decision": "reject", "id": None, **grounds}

        readings = read_each(home.rig, [*map(Path, images)])
        for image, reading in zip(images, readings, strict=True):
            print(json.dumps({"file": image, **answer(reading)}), flush=True)
