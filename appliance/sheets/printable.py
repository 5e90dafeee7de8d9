"""Time cards as one web page, which prints a sheet for each person to sign."""

from collections.abc import Iterable
from importlib.resources import files
from typing import TextIO

from jinja2 import Environment, StrictUndefined

from appliance.attendance import wording
from appliance.attendance.punches import in_hours
from appliance.attendance.timecard import Timecard
from appliance.attendance.workdays import Period, Workdays


def write_cards(cards: Iterable[Timecard], period: Period, workdays: Workdays, out: TextIO) -> None:
    pages = Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    pages.filters["hours"] = in_hours
    template = pages.from_string((files(__package__) / "cards.html").read_text("utf-8"))
    out.writelines(template.generate(cards=cards, period=period, workdays=workdays, words=wording))
