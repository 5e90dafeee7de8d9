"""What every command shares."""

import sys


def say(message: str) -> None:
    """Progress and remarks go to standard error; standard output is for data."""
    print(message, file=sys.stderr, flush=True)
