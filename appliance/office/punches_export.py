"""The punches that count, as the lines of an attlog.dat."""

from collections.abc import Sequence

from appliance.attendance.pairing import LONGEST_STRETCH, Pairing
from appliance.attendance.punches import Direction
from appliance.attendance.timecard import unverified
from appliance.attendance.workdays import Period
from appliance.files.punch_files import as_attlog
from appliance.office.selection import workers_with
from appliance.store.home import Home


def attlog(home: Home, period: Period, ids: Sequence[str]) -> tuple[list[str], int]:
    """With how many were left out, because they await approval."""
    workdays = home.timebook.workdays
    since, before = workdays.bounds(period)
    lines, left_out = list[tuple[int, str]](), 0
    for worker in filter(lambda each: each.id, workers_with(home, ids)):
        ledger = home.timebook.ledger(worker.uuid, since - LONGEST_STRETCH, before)
        left_out += len(ledger.unplaced) + sum(x.at >= since for x in unverified(ledger.punches))
        punches = ledger.sound
        stretches = Pairing(punches, workdays.rules, ledger.allowed).stretches
        returns = {end.number for start, end in stretches if start.direction is Direction.BREAK}
        lines += [
            (x.at, as_attlog(worker.id, workdays.local(x.at), x, x.number in returns))
            for x in punches
            if x.at >= since
        ]
    return [text for _, text in sorted(lines, key=lambda line: line[0])], left_out
