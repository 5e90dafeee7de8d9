"""The error that users see."""


class HandgateError(Exception):
    """A fault that a user can put right. The message names its cause."""
