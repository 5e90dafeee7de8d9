"""Every error as one sentence: in JSON from the API, and on a page elsewhere."""

from collections.abc import Mapping
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from appliance.daemon.control import NotRunningError
from appliance.errors import HandgateError, NotFoundError
from appliance.web.guesses import TooManyError
from appliance.web.jobs import BusyError
from appliance.web.rendering import render
from appliance.web.wording import as_a_sentence

_STATUSES = {NotFoundError: 404, TooManyError: 429, BusyError: 429, NotRunningError: 503}
_FOR_PROGRAMS = ("/api/", "/metrics")


def handle_failures(app: FastAPI) -> None:
    for kind in (HandgateError, OSError, HTTPException, RequestValidationError):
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
    return render(request, "failure", status, message=as_a_sentence(message))


def _described(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError():  # never with the input, which may be a password
            faults = (
                f"{'.'.join(map(str, each['loc'][1:])) or each['loc'][0]}: {each['msg'].lower()}"
                for each in error.errors()[:10]
            )
            return 422, "; ".join(faults).encode(errors="replace").decode(), None
        case TooManyError():
            return 429, str(error), {"Retry-After": str(error.seconds)}
    return _STATUSES.get(type(error), 500 if isinstance(error, OSError) else 400), str(error), None
