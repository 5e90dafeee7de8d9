"""handgate identify"""

import json
from collections.abc import Sequence
from pathlib import Path

from appliance.errors import HandgateError
from appliance.files.photos import read_frame
from appliance.files.vision_models import read_reader
from appliance.store.home import open_home
from appliance.terminal.messages import Details
from appliance.terminal.visit import grounds, whose_hand


def run(folder: Path, images: Sequence[str]) -> None:
    with open_home(folder) as home:
        reader, gallery, ids = read_reader(home.rig), home.galleries.whole(), home.people.ids()

        def answer(image: Path) -> Details:
            try:
                reading = reader.read(read_frame(reader.rig, image))
            except HandgateError as error:
                return {"decision": "error", "id": None, "reason": str(error)}
            if reading.millimetres is None:
                return {"decision": "retry", "id": None, "reason": reading.reason}
            probe = gallery.matcher.probe([reading.millimetres])
            person, distance, threshold = whose_hand(gallery, home.people.template_of, probe)
            decision = "accept" if person else "reject"
            return {
                "decision": decision,
                "id": ids.get(person or ""),
                **grounds(distance, threshold),
            }

        for image in images:
            print(json.dumps({"file": image, **answer(Path(image))}), flush=True)
