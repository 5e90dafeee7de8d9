"""Frappe HR's API, as far as check-ins go."""

import html
import json
import re
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from urllib.parse import quote

import httpx

from appliance.errors import HandgateError
from appliance.links.courier import RefusedError
from appliance.links.http import Answer, ask
from appliance.links.settings import FrappeSettings

UNNAMED = ""  # stands for the name of a check-in that was there already
_ADD = "hrms.hr.doctype.employee_checkin.employee_checkin.add_log_based_on_employee_field"
_DUPLICATE = "already has a log with the same timestamp"
_NOT_INSTALLED = re.compile("Failed to get method|is not installed")
_THROWN = HTTPStatus.EXPECTATION_FAILED  # the status of Frappe's ValidationError


class FrappeApi:
    def __init__(self, client: httpx.Client, settings: FrappeSettings) -> None:
        self._client, self._settings = client, settings

    def check_credentials(self) -> None:
        if not (answer := self._ask("GET", "method/frappe.auth.get_logged_user")).is_success:
            raise answer.failure(_cause(answer))

    def add(self, employee: str, local: datetime, log_type: str, device: str) -> str:
        """The check-in's name."""
        fields: dict[str, object] = {
            "employee_field_value": employee,
            "employee_fieldname": self._settings.field,
            "timestamp": _text(local),
            "log_type": log_type,
            "device_id": device,
        }
        if location := self._settings.location:
            fields |= {"latitude": location[0], "longitude": location[1]}
        answer = self._ask("POST", f"method/{_ADD}", json=fields)
        if answer.status == _THROWN and _DUPLICATE in _cause(answer):
            return UNNAMED
        _check(answer)
        try:
            return str(json.loads(answer.body)["message"]["name"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise HandgateError("what answers at that address is not Frappe HR") from None

    def delete(self, name: str) -> None:
        answer = self._ask("DELETE", f"resource/Employee%20Checkin/{quote(name, safe='')}")
        if answer.status == HTTPStatus.FORBIDDEN:
            raise RefusedError(f"it does not count here, and the API's user may not delete {name}")
        if answer.status != HTTPStatus.NOT_FOUND:
            _check(answer)

    def mark_synced(self, shift_type: str, local: datetime) -> None:
        path = f"resource/Shift%20Type/{quote(shift_type, safe='')}"
        answer = self._ask("PUT", path, json={"last_sync_of_checkin": _text(local)})
        if not answer.is_success:
            raise HandgateError(f"the shift type {shift_type}: {answer.failure(_cause(answer))}")

    def _ask(self, method: str, path: str, **options: object) -> Answer:
        address = f"{self._settings.address.rstrip('/')}/api/{path}"
        return ask(self._client, method, address, **options)


def _check(answer: Answer) -> None:
    if answer.is_success:
        return
    cause = _cause(answer)
    if answer.status == _THROWN and not _NOT_INSTALLED.search(cause):
        raise RefusedError(cause or answer.summary)
    raise answer.failure(cause)


def _cause(answer: Answer) -> str:
    """What was thrown. The exception's own text is left out where tracebacks are hidden."""
    text = ""
    with suppress(ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError):
        body = json.loads(answer.body)
        text = str(body.get("exception", ""))
        text = str(json.loads(json.loads(body["_server_messages"])[-1])["message"])
    words = html.unescape(re.sub("<[^<>]*>", " ", text)).split()
    return "".join(filter(str.isprintable, " ".join(words)))


def _text(local: datetime) -> str:
    return f"{local:%Y-%m-%d %H:%M:%S}.000000"
