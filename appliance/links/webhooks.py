"""Posts events, signed as the Standard Webhooks specification says."""

import hmac
import json
import secrets
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus

import httpx

from appliance.links.courier import Courier, RefusedError
from appliance.links.http import ask, client_for
from appliance.links.messages import message_of, type_of
from appliance.links.settings import WebhookSettings
from appliance.store.home import Home
from appliance.store.journal import Entry

PREFIX = "whsec_"
# Any other failure is the receiver's or its address's, and would park every event.
_FOR_GOOD = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
}


def new_secret() -> str:
    return PREFIX + b64encode(secrets.token_bytes(32)).decode()


@contextmanager
def webhook_session(home: Home, name: str, settings: WebhookSettings) -> Iterator[Courier]:
    with client_for(settings) as client:
        yield Courier(home, name, settings.wanted, partial(_post, home, settings, client))


def _post(home: Home, settings: WebhookSettings, client: httpx.Client, entry: Entry) -> bool:
    data = message_of(home, entry)
    body = json.dumps(
        {"type": type_of(entry.record.outcome), "timestamp": data["time"], "data": data}
    )
    key, now = b64decode(settings.secret.removeprefix(PREFIX)), str(int(time.time()))
    signature = hmac.digest(key, f"{entry.key}.{now}.{body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": entry.key,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    answer = ask(client, "POST", settings.address, content=body, headers=headers)
    if answer.status in _FOR_GOOD:
        raise RefusedError(answer.summary)
    if not (answer.is_success or answer.status == HTTPStatus.CONFLICT):  # it has this one already
        raise answer.failure()
    return True
