"""handgate identify"""

import json
from collections.abc import Sequence
from pathlib import Path

from appliance.errors import HandgateError
from appliance.files.models import read_reader
from appliance.files.photos import read_frame
from appliance.matching.gallery import Gallery
from appliance.store.home import open_home
from appliance.terminal.visit import grounds


def run(folder: Path, images: Sequence[str]) -> None:
    with open_home(folder) as home:
        reader, matcher, ids = read_reader(home.rig), home.matchers.in_force(), home.people.ids()
        gallery = Gallery(matcher, home.people.hands())
    for image in images:
        answer: dict[str, object] = {"file": image, "decision": "retry", "id": None}
        try:
            reading = reader.read(read_frame(reader.rig, Path(image)))
        except HandgateError as error:
            print(json.dumps(answer | {"decision": "error", "reason": str(error)}), flush=True)
            continue
        if (hand := reading.millimetres) is None:
            answer["reason"] = reading.reason
        else:
            person, distance, threshold = gallery.identify(matcher.probe([hand]))
            answer |= {"decision": "accept" if person else "reject", "id": ids.get(person or "")}
            answer |= grounds(distance, threshold)
        print(json.dumps(answer), flush=True)
