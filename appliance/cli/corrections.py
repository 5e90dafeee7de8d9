"""handgate punches add, change, void and approve; handgate leave"""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.office import bulk
from appliance.office.corrections import Clerk
from appliance.office.leave import grants_of, is_employed
from appliance.store.holders import Holders
from appliance.store.home import Home


def add(folder: Path, typed_id: str, time: str, direction: str, job: str, reason: str) -> None:
    def work(home: Home, clerk: Clerk) -> str:
        return clerk.add(partial(Holders(home, [typed_id]).at, typed_id), time, direction, job)

    _correct(folder, reason, work)


def change(
    folder: Path, number: int, time: str | None, direction: str | None, job: str | None, reason: str
) -> None:
    _correct(folder, reason, lambda _, clerk: clerk.change(number, time, direction, job))


def void(folder: Path, numbers: Sequence[int], reason: str) -> None:
    _correct(folder, reason, lambda _, clerk: clerk.void(numbers))


def approve(folder: Path, numbers: Sequence[int], reason: str) -> None:
    _correct(folder, reason, lambda _, clerk: clerk.approve(numbers))


def add_leave(
    folder: Path,
    ids: Sequence[str],
    everyone: bool,
    days: Sequence[str],
    kind: str,
    hours: str,
    reason: str,
) -> None:
    if everyone == bool(ids):
        raise HandgateError("give either --id or --everyone")
    with acting(folder, reason) as (home, act):
        holders, staff = Holders(home, ids), list(home.people) if everyone else []

        def whose(day: date) -> dict[str, str]:
            start = home.timebook.workdays.start_of(day)
            named = {holders.at(typed_id, start): typed_id for typed_id in ids}
            return named | {each.uuid: each.id for each in staff if is_employed(each, day)}

        grants, added = grants_of(whose, days, kind, hours), list[int]()
        try:
            bulk.rehearse(home, grants, lambda some: Clerk(home, act).grant(some))
        except HandgateError as error:
            raise HandgateError(f"nothing was added. {error}") from error
        bulk.write_hours(
            home,
            f"The addition of {kind} leave on {', '.join(days)}",
            grants,
            lambda some: added.append(Clerk(home, act).grant(some)),
        )
    say(f"Days of leave: {sum(added):,} added, {len(grants) - sum(added):,} there already.")


def _correct(folder: Path, reason: str, work: Callable[[Home, Clerk], str]) -> None:
    with acting(folder, reason) as (home, act), home.database.transaction():
        done = work(home, Clerk(home, act))
    say(done)
