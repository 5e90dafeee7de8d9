"""handgate punches list, handgate punches export"""

import json
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from appliance.access.records import Details, Outcome
from appliance.attendance.ledger import day_filed_at, leave_from
from appliance.attendance.punches import DAY, HOUR
from appliance.attendance.workdays import Workdays
from appliance.cli.acting import now
from appliance.cli.common import say
from appliance.office.choices import Span
from appliance.office.lines import Lines
from appliance.office.punches_export import attlog
from appliance.office.selection import period_of, workers_with
from appliance.store.home import open_home
from appliance.store.journal import Entry

_SHOWN = ("direction", "job", "doubt", "punch", "reason")


def show(folder: Path, span: Span, ids: Sequence[str]) -> None:
    with open_home(folder) as home:
        book, lines = home.timebook, Lines(home)
        period = period_of(span, home.timebook, now())
        since, before = book.workdays.bounds(period)
        count = 0
        for worker in workers_with(home, ids):
            history = book.history(worker.uuid, since - DAY, before + DAY)
            records = {entry.sequence: entry.record for _, entry in history}
            voided = {x.details["punch"] for x in records.values() if x.outcome is Outcome.VOIDED}
            unplaced = [(None, each) for each in book.unplaced("person", worker.uuid)]
            for at, entry in (*history, *unplaced):
                number = entry.record.details.get("punch", entry.sequence)
                is_leave = "kind" in records.get(int(number or 0), entry.record).details
                if at is None or period.holds(_day(at, is_leave, book.workdays)):
                    line = _line(at, entry, lines) | {"voided": entry.sequence in voided}
                    print(json.dumps(line, ensure_ascii=False))
                    count += 1
    say(f"{period}: {count:,} listed.")


def export(folder: Path, span: Span, ids: Sequence[str]) -> None:
    with open_home(folder) as home:
        lines, left_out = attlog(home, period := period_of(span, home.timebook, now()), ids)
    sys.stdout.writelines(lines)
    say(f"{period}: {len(lines):,} exported.")
    if left_out:
        say(f"*** Punches that await approval were left out: {left_out:,}. ***")


def _day(at: int, is_leave: bool, workdays: Workdays) -> date:
    return day_filed_at(at) if is_leave else workdays.day_of(at)


def _line(at: int | None, entry: Entry, lines: Lines) -> Details:
    event = lines.of(entry)
    line: Details = {"number": entry.sequence, "id": event["id"], "event": event["outcome"]}
    if at and entry.record.outcome is Outcome.LEAVE:
        leave = leave_from(entry.sequence, at, entry.record.details)
        line |= {
            "date": str(leave.day),
            "kind": leave.kind,
            "hours": round(leave.seconds / HOUR, 4),
        }
    else:
        line["time"] = event.get("at", event["time"]) if at else None
    line |= {name: event[name] for name in _SHOWN if name in event}
    return line | {"by": event["by"], "recorded": event["time"]}
