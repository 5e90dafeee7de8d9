"""Strict TOML: a file either matches its model or is refused with every fault named."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

import tomli_w
from pydantic import BaseModel, ValidationError

from appliance.errors import NEWER, HandgateError, NewerError
from appliance.files.text import read_text

MAX_BYTES = 1 << 20
# tomllib takes memory as the square of a dotted key's parts: 400 MB for a key of 20 kB.
_DEEP_KEY = re.compile(r"""(\.[ \t]*+([\w-]++|"([^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){16}""")

Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        return cast(Model, _parsed(read_text(path, MAX_BYTES), model).model_copy())
    except NewerError as error:
        raise NewerError(f"{path} {NEWER}") from error
    except RecursionError as error:
        raise HandgateError(f"{path} is nested too deeply") from error
    except ValidationError as error:
        raise HandgateError(f"{path}: {describe(error)}") from error
    except ValueError as error:  # tomllib's own, or Python's for a number of 4,300 digits
        raise HandgateError(f"{path} is not valid TOML: {error}") from error


@lru_cache(8)  # the console reads its files for every request
def _parsed(text: str, model: type[BaseModel]) -> BaseModel:
    if _DEEP_KEY.search(text):
        raise RecursionError
    return model.model_validate(tomllib.loads(text))


def toml_text(values: BaseModel) -> str:
    return tomli_w.dumps(values.model_dump(exclude_none=True))


def describe(error: ValidationError) -> str:
    faults = []
    for fault in error.errors():
        key = ".".join(map(str, fault["loc"]))
        unknown = fault["type"] == "extra_forbidden"
        message = "unknown setting" if unknown else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{key}: {message}" if key else message)
    return "; ".join(faults)
