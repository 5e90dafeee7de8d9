"""Shapes that many routes share."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import Path, Query
from pydantic import BaseModel, ConfigDict, Field

from appliance.errors import NotFoundError
from appliance.web.desk import Desk
from appliance.web.wording import for_a_page

PAGE = 50
MOST_NUMBER = 10**15

Who = Annotated[str, Path(max_length=40, description="A person's UUID, or their ID.")]
Name = Annotated[str, Path(max_length=200)]
Number = Annotated[int, Path(ge=1, le=MOST_NUMBER)]
After = Annotated[str | None, Query(max_length=40, description="The last answer's `next`.")]


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=6000, allow_inf_nan=False)


class Why(Given):
    reason: str | None = Field(default=None, description="For the journal. Name nobody in it.")


class Failure(BaseModel):
    detail: str


class Done(BaseModel):
    message: str


def check_cursor(desk: Desk, after: str | None) -> None:
    if after and not desk.home.people.was_ever_known(after):
        raise NotFoundError("`after` takes the `next` of an earlier answer")


def done(*lines: str, more: Iterable[str] = ()) -> Done:
    return Done(message=for_a_page("\n".join([*lines, *more])))
