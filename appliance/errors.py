"""The error that users see."""

from collections.abc import Sequence

MOST_LISTED = 20
NEWER = "is from a newer Handgate: upgrade this one"


class HandgateError(Exception):
    """A fault that a user can put right. The message names its cause."""


class SetUpError(HandgateError):
    """The installer has a step still to take, so starting again will not help."""


class NewerError(HandgateError):
    """What a later release stored is not damaged, and must not be replaced."""


class NotFoundError(HandgateError):
    pass


class PersonError(HandgateError):
    """One that concerns a person, whom it names by UUID if they are known."""

    def __init__(self, message: str, person: str | None) -> None:
        super().__init__(message)
        self.person = person


def listing(heading: str, lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED:,} more"] if len(lines) > MOST_LISTED else []
    return "\n  ".join([heading, *lines[:MOST_LISTED], *more])
