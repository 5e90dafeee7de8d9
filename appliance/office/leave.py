"""Who is to have what leave, from what a supervisor typed."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from appliance.access.person import Person
from appliance.attendance.punches import HOUR, MINUTE, Leave, LeaveKind
from appliance.errors import HandgateError
from appliance.office.selection import working_day

_KINDS = {each.replace("-", ""): each for each in LeaveKind} | {"pto": LeaveKind.VACATION}

Whose = Callable[[date], Mapping[str, str]]  # the IDs, by UUID, of those who are to have a day


class Grant(NamedTuple):
    person: str
    id: str
    leave: Leave


def grants_of(whose: Whose, days: Sequence[str], kind: str, hours: str) -> list[Grant]:
    if not (known := _KINDS.get(re.sub(r"[\W_]", "", kind.lower()))):
        raise HandgateError(f"a kind of leave is one of {', '.join(LeaveKind)}; not {kind[:40]!r}")
    seconds = _seconds(hours)
    return [
        Grant(person, typed_id, Leave(day, known, seconds))
        for day in sorted({*map(working_day, days)})
        for person, typed_id in whose(day).items()
    ]


def _seconds(hours: str) -> int:
    if parts := re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])", hours.strip()):
        return int(parts[1]) * HOUR + int(parts[2]) * MINUTE
    if re.fullmatch(r"[0-9]{0,2}[.,]?[0-9]{1,4}", hours.strip()):
        return round(float(hours.replace(",", ".")) * HOUR)
    raise HandgateError(f"write the hours as 7.5 or 7:30, not {hours[:40]!r}")


def is_employed(person: Person, day: date) -> bool:
    return person.enabled and (person.valid_from or day) <= day <= (person.valid_until or day)
