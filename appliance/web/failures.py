"""Every error as one sentence: in JSON from the API, and on a page elsewhere."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from appliance.daemon.control import NotRunningError
from appliance.errors import HandgateError, NotFoundError
from appliance.web.guesses import TooManyError
from appliance.web.jobs import BusyError
from appliance.web.rendering import render
from appliance.web.wording import as_a_sentence

_STATUSES = {NotFoundError: 404, TooManyError: 429, BusyError: 429}
_FOR_PROGRAMS = ("/api/", "/metrics")


def handle_failures(app: FastAPI) -> None:
    for kind in (HandgateError, OSError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _answer)


def _answer(request: Request, error: Exception) -> Response:
    status, message, headers = _described(error)
    if request.url.path.startswith(_FOR_PROGRAMS):
        return JSONResponse({"detail": as_a_sentence(message)}, status, headers)
    if status == 401:
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(
            "/sign-in" + (f"?{urlencode({'then': wanted})}" if wanted != "/" else ""), 303
        )
    return render(request, "failure", status, message=as_a_sentence(message), is_down=status == 503)


def _described(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError():  # never with the input, which may be a password
            faults = map(_fault, error.errors()[:10])
            return 422, "; ".join(faults).encode(errors="replace").decode(), None
        case NotRunningError():
            return 503, "the terminal is not running", None
        case TooManyError():
            return 429, str(error), {"Retry-After": str(error.seconds)}
    return _STATUSES.get(type(error), 500 if isinstance(error, OSError) else 400), str(error), None


def _fault(fault: Mapping[str, Any]) -> str:
    field, kind = ".".join(map(str, fault["loc"][1:])), fault["type"]
    if kind == "json_invalid" or not field:
        return "the body must be a JSON object, sent as application/json"
    if kind.startswith("date_"):
        return f"“{field}” must be a date, such as 2030-12-25"
    plainer = {"missing": "is missing", "extra_forbidden": "is no field of this request"}
    return f"“{field}” {plainer.get(kind) or re.sub('^(Input|String) ', '', fault['msg'])}"
