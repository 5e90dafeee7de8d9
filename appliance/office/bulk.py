"""A change too large for one transaction. Making it again must finish it, and repeat nothing."""

from collections.abc import Iterable, Iterator

from appliance.errors import HandgateError
from appliance.store.home import Home
from appliance.store.pace import Item, Work, in_slices


def write(home: Home, items: Iterable[Item], work: Work[Item]) -> None:
    """Check every item first. If it stops after all, it says whether any were written."""
    has_begun = False

    def noted(some: Iterator[Item]) -> None:
        nonlocal has_begun
        work(some)
        has_begun = True

    try:
        in_slices(home, items, noted)
    except (HandgateError, OSError, KeyboardInterrupt, SystemExit) as error:
        if not has_begun:
            raise
        cause = error if isinstance(error, Exception) else "it was interrupted"
        raise HandgateError(f"only part was written; do it again to finish: {cause}") from error


def write_hours(home: Home, kind: str, items: Iterable[Item], work: Work[Item]) -> None:
    """Until it has finished, payroll is told: a power cut would leave nobody else to say so."""

    def marked(some: Iterator[Item]) -> None:
        home.timebook.set_unfinished(kind, True)
        work(some)

    write(home, items, marked)
    home.timebook.set_unfinished(kind, False)


def rehearse(home: Home, items: Iterable[Item], work: Work[Item]) -> None:
    """Raises what `write` would, if no item bears on another, and changes nothing."""

    def undone(some: Iterator[Item]) -> None:
        with home.database.transaction() as connection:
            work(some)
            connection.rollback()

    in_slices(home, items, undone)
