"""Requests to a link's server. They follow no redirect, and read only so much of an answer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx

from appliance.errors import HandgateError
from appliance.links.addresses import tls_context, unanswered
from appliance.links.courier import CrashedError
from appliance.links.settings import Remote

ANSWER_SECONDS = 20.0
MOST_BYTES = 1 << 16


class Answer(NamedTuple):
    status: int
    body: bytes

    @property
    def is_success(self) -> bool:
        return httpx.codes.is_success(self.status)

    @property
    def summary(self) -> str:
        return f"it answered {self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()

    def failure(self, cause: str = "") -> HandgateError:
        kind = CrashedError if self.status == httpx.codes.INTERNAL_SERVER_ERROR else HandgateError
        return kind(f"{self.summary}: {cause}" if cause else self.summary)


@contextmanager
def client_for(remote: Remote, **headers: str) -> Iterator[httpx.Client]:
    headers |= {"User-Agent": "Handgate", "Accept-Encoding": "identity"}
    tls = tls_context(remote.authority)
    with httpx.Client(
        verify=tls, headers=headers, timeout=ANSWER_SECONDS, trust_env=False
    ) as client:
        yield client


def ask(client: httpx.Client, method: str, address: str, **options: Any) -> Answer:
    body, deadline = b"", time.monotonic() + ANSWER_SECONDS
    try:
        with client.stream(method, address, **options) as response:
            for block in response.iter_raw():
                body += block
                if len(body) > MOST_BYTES or time.monotonic() > deadline:
                    break
    except httpx.HTTPError as error:
        raise unanswered(error) from error
    return Answer(response.status_code, body)
