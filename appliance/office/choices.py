"""What a user chooses between. It imports little, since every command loads it."""

from enum import StrEnum
from typing import NamedTuple


class Span(NamedTuple):
    first: str | None
    last: str | None
    period: str | None


class Form(StrEnum):
    TABLE = "table"
    CSV = "csv"
    XLSX = "xlsx"
    CARD = "card"
    ADP = "adp"
    GUSTO = "gusto"


class Occurrence(StrEnum):
    FIRST = "first"
    SECOND = "second"
