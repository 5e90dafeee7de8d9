"""Answers that come from an option, or else from whoever is at the terminal."""

import sys
from collections.abc import Callable, Sequence
from getpass import getpass
from typing import TypeVar

from appliance.cli.common import say
from appliance.errors import HandgateError

Read = TypeVar("Read")


def line(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline(1000)):
        say("")
        raise HandgateError("no answer came, so nothing was changed")
    return answer.strip()


def secret(name: str, is_new: bool = True) -> str:
    """Never an argument, which other users and the shell's history could read."""
    if not sys.stdin.isatty():
        return sys.stdin.readline(2000).rstrip("\r\n")
    typed = getpass(f"{name}: ")
    if is_new and typed != getpass("Again: "):
        raise HandgateError("the two differ, so nothing was changed")
    return typed


def answer(given: str | None, question: str, default: str, read: Callable[[str], Read]) -> Read:
    """Whoever is at a terminal is asked again until `read` takes it."""
    while given is None and sys.stdin.isatty():
        typed = line(f"{question}{f' [{default}]' if default else ''}:")
        try:
            return read(typed or default)
        except HandgateError as error:
            say(str(error))
    return read(default if given is None else given.strip())


def choice(
    option: str, given: str | None, question: str, choices: Sequence[str], default: str | None
) -> str:
    """With nobody to ask, the default stands. Where a guess would be unsafe, there is none."""
    by_word = {each.lower(): each for each in choices}
    listed = ", ".join(choices)
    if given is None and not sys.stdin.isatty():
        if default is None:
            raise HandgateError(f"with no terminal to ask at, give {option}: one of {listed}")
        return default
    if given is not None and given.strip().lower() not in by_word:
        raise HandgateError(f"{option} must be one of {listed}, not {given!r}")
    while given is None or given.strip().lower() not in by_word:
        given = line(f"{question} ({listed}){f' [{default}]' if default else ''}:") or default
    return by_word[given.strip().lower()]


def millimetres(
    option: str, given: float | None, question: str, least: float, most: float
) -> float:
    bounds = f"from {least:g} to {most:g} mm"
    if given is not None and not least <= given <= most:
        raise HandgateError(f"{option} must be {bounds}, not {given:g}")
    while given is None or not least <= given <= most:
        try:
            answer = line(f"{question} ({bounds}):")
            given = float(answer.lower().removesuffix("mm").replace(",", "."))
        except ValueError:
            given = None
    return given
