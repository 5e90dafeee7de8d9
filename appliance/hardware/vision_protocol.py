"""What the daemon and the vision process say to each other.

The daemon sends the rig and a way to open the camera, then requests. The process says when it has
loaded vision, acknowledges each request, and answers every frame with the request's number and a
`Sight`. A `Glimpse` follows each that is decisive, and a few a second while someone is viewing.
If it cannot go on, it sends a `Fault`.
"""

from dataclasses import dataclass

from appliance.terminal.messages import Watch

LOADED = "opening the camera"
ACKNOWLEDGED = "ready for a request"


@dataclass(frozen=True)
class Request:
    number: int = 0  # answers carry it, so that none outlives the question
    watch: Watch = Watch.NOTHING
    after: float = 0.0
    is_viewed: bool = False
