"""An event's details, as a page puts them."""

from collections.abc import Iterator
from datetime import UTC, datetime

from appliance.access.records import Outcome
from appliance.attendance.punches import in_hours
from appliance.web.api.events import Event

_BOOKKEEPING = {"rules", "since", "until", "through", "out", "zone", "batch", "seen", "unseen"}
_SPEAK_FOR_THEMSELVES = {"direction", "cause", "kind", "doubt", "alarm"}


def phrases(event: Event) -> Iterator[str]:
    if event.outcome is Outcome.HOURS_APPROVED:
        return
    is_of_a_day = event.outcome is Outcome.LEAVE  # it is filed at noon, UTC
    for name, value in event.details.items():
        title = name.replace("_", " ")
        if value is None or name in _BOOKKEEPING or (name, value) == ("forgotten", False):
            continue
        if name == "at":
            at = datetime.fromisoformat(str(value))
            at = at.astimezone(UTC) if is_of_a_day else at
            yield f"for {at:%a} {at.day} {at:%b %Y}" + ("" if is_of_a_day else f", {at:%H:%M}")
        elif name == "seconds":
            yield f"{in_hours(int(value))} hours"
        elif name == "reason":
            yield f"“{value}”" if event.by else str(value)
        elif isinstance(value, bool):
            yield f"{title}: {'yes' if value else 'no'}"
        else:
            yield str(value) if name in _SPEAK_FOR_THEMSELVES else f"{title} {value}"
