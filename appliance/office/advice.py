"""What a message tells its reader to do next, which differs between a page and the shell."""

from datetime import date
from enum import Enum, auto


class Advice(Enum):
    PAGE = auto()
    SHELL = auto()

    def option(self, name: str) -> str:
        return f"give --{name}" if self is Advice.SHELL else f"choose “{name.replace('-', ' ')}”"

    def exceptions(self, day: date) -> str:
        command = f"`handgate exceptions --period {day}`"
        return command if self is Advice.SHELL else "That period's timesheet"

    def site(self) -> str:
        return "`handgate site status`" if self is Advice.SHELL else "the Site page"
