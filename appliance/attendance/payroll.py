"""The rows of the files that ADP Workforce Now and Gusto import."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from appliance.access.pay_rules import PayrollSettings
from appliance.attendance.figures import Figures, total_of
from appliance.attendance.punches import LeaveKind, in_hours
from appliance.attendance.timecard import Worker
from appliance.attendance.workdays import Period
from appliance.errors import MOST_LISTED, HandgateError

ADP_COLUMNS = "Co Code,Batch ID,File #,Temp Dept,Reg Hours,O/T Hours,Hours 3 Code,Hours 3 Amount"
GUSTO_PERSON = ("last_name", "first_name", "title", "gusto_employee_id")
GUSTO_HOURS = ("regular_hours", "overtime_hours", "double_overtime_hours")
_PARTICLES = {"da", "de", "del", "della", "di", "dos", "du", "la", "le", "st.", "van", "von"}
_GUSTO_LEAVE = {
    LeaveKind.VACATION: "pto_hours",
    LeaveKind.SICK: "sick_hours",
    LeaveKind.HOLIDAY: "holiday_hours",
}


class Payee(NamedTuple):
    payroll_id: str
    name: str
    total: Figures


def payees(totals: Sequence[tuple[Worker, Figures]], settings: PayrollSettings) -> list[Payee]:
    """Of those who have hours. Only someone who has been forgotten is left out."""
    owed = [(who, total) for who, total in totals if who.id and (total.worked or total.leave)]
    ids = [who.payroll_id or (who.id if settings.uses_our_ids else "") for who, _ in owed]
    if lacking := [x.id for (x, _), key in zip(owed, ids, strict=True) if not key]:
        more = f" and {len(lacking) - MOST_LISTED:,} more" if len(lacking) > MOST_LISTED else ""
        raise HandgateError(
            f"these have hours but no payroll ID: {', '.join(lacking[:MOST_LISTED])}{more}."
            " Give each one, or import them with the people, or set payroll.uses_our_ids"
        )
    found: dict[str, Payee] = {}
    for (who, total), key in zip(owed, ids, strict=True):
        same = found.get(key.lower(), Payee(key, who.name, Figures()))  # removed, and added again
        if same.name != who.name:
            raise HandgateError(f"{same.name} and {who.name} both have the payroll ID {key}")
        found[key.lower()] = same._replace(total=total_of([same.total, total]))
    return list(found.values())


def adp_file_name(settings: PayrollSettings) -> str:
    return f"PR{_company(settings)}EPI.csv"


def adp_rows(
    paid: Sequence[Payee], period: Period, settings: PayrollSettings
) -> Iterator[list[str]]:
    """A row for each department, and one for each other kind of hours."""
    company = _company(settings)
    codes = {
        LeaveKind.VACATION: settings.vacation_code,
        LeaveKind.SICK: settings.sick_code,
        LeaveKind.HOLIDAY: settings.holiday_code,
    }
    yield ADP_COLUMNS.split(",")
    for payroll_id, _, total in paid:
        who = [company, f"{period.last:%Y%m%d}", payroll_id]
        for job, (regular, overtime, double) in sorted(_with_back_pay(total).jobs.items()):
            coded = [settings.double_time_code, in_hours(double)] if double else ["", ""]
            yield [*who, job, in_hours(regular), in_hours(overtime), *coded]
        for kind, code in codes.items():
            if seconds := total.leave.get(kind):
                yield [*who, "", "", "", code, in_hours(seconds)]


def gusto_rows(paid: Sequence[Payee]) -> Iterator[list[str]]:
    """A column of leave only if someone has some: a company with no such policy has none."""
    kinds = [kind for kind in _GUSTO_LEAVE if any(kind in each.total.leave for each in paid)]
    yield [*GUSTO_PERSON, *GUSTO_HOURS, *(_GUSTO_LEAVE[kind] for kind in kinds)]
    for payroll_id, name, total in paid:
        seconds = (*_with_back_pay(total).by_rate, *(total.leave.get(kind, 0) for kind in kinds))
        yield [*_last_and_first(name), "", payroll_id, *map(in_hours, seconds)]


def _last_and_first(name: str) -> tuple[str, str]:
    last, comma, first = name.partition(", ")
    if comma:
        return last, first
    words = name.split()
    cut = next((n for n, x in enumerate(words) if n and x.lower() in _PARTICLES), len(words) - 1)
    return " ".join(words[cut:]), " ".join(words[:cut])


def _company(settings: PayrollSettings) -> str:
    if not settings.company_code:
        raise HandgateError("ADP needs company_code, under [payroll] in config.toml")
    return settings.company_code.upper().ljust(3, "_")


def _with_back_pay(total: Figures) -> Figures:
    figures = Figures(dict(total.jobs))
    if seconds := total.leave.get(LeaveKind.BACK_PAY):
        figures.add_work("", (seconds, 0, 0))
    return figures
