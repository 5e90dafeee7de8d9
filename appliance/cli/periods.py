"""handgate periods"""

import json
from pathlib import Path

from appliance.attendance.punches import in_hours
from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.office.advice import Advice
from appliance.office.lines import Lines
from appliance.office.selection import day_in_period
from appliance.store import pay_periods
from appliance.store.home import open_home


def show(folder: Path) -> None:
    with open_home(folder) as home:
        lines = Lines(home)
        for entry in filter(None, (home.journal.entry(x.number) for x in home.timebook.locks())):
            line = lines.of(entry)
            print(json.dumps({x: line.get(x) for x in ("from", "to", "by", "time", "reason")}))


def approve(folder: Path, day: str, reason: str, anyway: bool) -> None:
    with acting(folder, reason) as (home, act):
        for kind in home.timebook.unfinished() if anyway else ():
            home.timebook.set_unfinished(kind, False)
        period = home.timebook.period_of(day_in_period(day, home.timebook, act.stamp.at))
        try:
            people, total = pay_periods.approve(home, period, act)
        except pay_periods.UnresolvedError as error:
            command = Advice.SHELL.exceptions(period.first)
            raise HandgateError(f"{error}. {command} lists them") from error
    worked, leave = in_hours(total.worked), in_hours(sum(total.leave.values()))
    say(f"Approved {period}. Time cards: {people:,}; hours worked: {worked}; of leave: {leave}.")


def reopen(folder: Path, day: str, reason: str) -> None:
    with acting(folder, reason) as (home, act):
        period = pay_periods.reopen(home, day_in_period(day, home.timebook, act.stamp.at), act)
    say(f"Reopened {period}. Whatever came after its approval counts now.")
